"""Samples in a plain table, as spreadsheets save it: where its header is, and its numbers."""

from __future__ import annotations

import csv
import os
import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from urllib.parse import quote

from qgis.core import (
    QgsCoordinateReferenceSystem,
    QgsFeature,
    QgsGeometry,
    QgsProviderRegistry,
    QgsVectorLayer,
    QgsWkbTypes,
)

from ....core.errors import HyperpursuitError
from .label_values import MAX_SAMPLES, UNDECODED, label_of, not_utf8_error, text_of

# The columns that place the rows of a plain table, and their CRS. None is the raster's.
COORDINATE_FIELDS = {
    ("x", "y"): None,
    ("easting", "northing"): None,
    ("longitude", "latitude"): "EPSG:4326",
    ("lon", "lat"): "EPSG:4326",
}
WKT_FIELD = "wkt"  # GDAL's name for a column of geometries
TEXT_SUFFIXES, SHEET_SUFFIXES = (".csv", ".tsv", ".txt"), (".xlsx", ".ods")
MISSING = (None, "na", "n/a", "#n/a")  # as `label_of` gives what R and spreadsheets write
DELIMITERS = ",;\t|"
FILE_PROPERTY = "hyperpursuit/file"  # of a table in memory: the file that no output may replace
HEADER_ROWS = 100  # our choice: more than any title takes


def table_below_titles(source: str, opened: QgsVectorLayer | None) -> QgsVectorLayer | None:
    """The table in a file whose header GDAL missed, since it looks only at the first row.

    `opened` is what QGIS made of `source`, if anything. None if that needs no mending, or if no
    row names the columns that place a sample.
    """
    if opened is not None:
        plain = opened.providerType() == "ogr" and not opened.subsetString()
        if not plain or opened.isSpatial() or _is_header(opened.fields().names()):
            return None
        source = QgsProviderRegistry.instance().decodeUri("ogr", opened.source())["path"]
    path = Path(source)
    if opened is not None and path.suffix.lower() in SHEET_SUFFIXES:
        return _table(path, (feature.attributes() for feature in opened.getFeatures()))
    if path.suffix.lower() not in TEXT_SUFFIXES or not os.path.isfile(source):
        return None
    # As in QGIS, undecodable text is marked, and refused only where it is used.
    with path.open(encoding="utf-8-sig", errors="replace", newline="") as file:
        head = "".join(islice(file, HEADER_ROWS))
        try:
            for delimiter in DELIMITERS if "\0" not in head else "":
                file.seek(0)
                rows = csv.reader(file, delimiter=delimiter, skipinitialspace=True)
                if (table := _table(path, rows)) is not None:
                    return table
        except csv.Error as error:
            raise HyperpursuitError(
                f"Cannot read {path.name}: {error}. Check its quotes, or add it to QGIS as a "
                "delimited text layer."
            ) from None
    if UNDECODED in head or "\0" in head:
        raise not_utf8_error(path.name)
    return None


def read_coordinates(cells: Sequence[object], in_degrees: bool, role: str) -> list[float | None]:
    """Numbers with decimal points or decimal commas, but not both. None for an empty cell.

    >>> read_coordinates(["500 045,5", "4.499.975", ""], False, "TRAINING")
    [500045.5, 4499975.0, None]
    """
    texts = ["" if is_missing(cell) else _unspaced(cell) for cell in cells]
    misfits = [
        next((text for text in texts if text and not re.fullmatch(_number(*marks), text)), "")
        for marks in (".,", ",.")
    ]
    with_comma = next((text for text in texts if "," in text), "")
    if all(misfits):
        shown = " and ".join(f"'{text}'" for text in dict.fromkeys(misfits))
        raise HyperpursuitError(
            f"The {role} table has {shown} among its coordinates. Write them all as plain "
            "numbers, with the same decimal mark."
        )
    if with_comma and not any(misfits) and not in_degrees:
        raise HyperpursuitError(
            f"The {role} table has coordinates such as '{with_comma}', whose comma may mark "
            "decimals or thousands. Save them with decimal points, and no mark for thousands."
        )
    decimal, grouping = ",." if misfits[0] or (with_comma and not misfits[1]) else ".,"
    return [
        float(text.replace(grouping, "").replace(decimal, ".")) if text else None for text in texts
    ]


def is_missing(cell: object) -> bool:
    return label_of(cell) in MISSING


def _unspaced(cell: object) -> str:
    text = unicodedata.normalize("NFKC", text_of(cell)).replace("\u2212", "-")
    return re.sub(r"(?<=\d)[ '\u2019](?=\d{3})", "", text)


def _number(decimal: str, grouping: str) -> str:
    whole = rf"\d+|[1-9]\d{{0,2}}([{grouping}]\d{{3}})+"
    return rf"[+-]?(({whole})([{decimal}]\d*)?|[{decimal}]\d+)([eE][+-]?\d+)?"


def _is_header(cells: Iterable[object]) -> bool:
    names = {text_of(cell).lower() for cell in cells}
    return WKT_FIELD in names or any(map(names.issuperset, COORDINATE_FIELDS))


def _table(path: Path, rows: Iterator[Sequence[object]]) -> QgsVectorLayer | None:
    """A layer of text fields from the rows below the header, if there is a header."""
    header = next(filter(_is_header, islice(rows, HEADER_ROWS)), None)
    if header is None:
        return None
    names = [text_of(cell) for cell in header]
    columns = [i for i, name in enumerate(names) if name and names.index(name) == i]
    wkt = next((i for i in columns if names[i].lower() == WKT_FIELD), None)
    features = []
    # One past the limit, so that the table is refused and not cut short.
    for row in islice((row for row in rows if any(map(text_of, row))), MAX_SAMPLES + 1):
        cells = [*map(text_of, row), *[""] * (len(names) - len(row))]
        features.append(feature := QgsFeature())
        feature.setAttributes([cells[i] for i in columns])
        if wkt is not None:
            feature.setGeometry(QgsGeometry.fromWkt(cells[wkt]))
    kinds = (feature.geometry().wkbType() for feature in features if feature.hasGeometry())
    kind = QgsWkbTypes.multiType(next(kinds, QgsWkbTypes.Type.NoGeometry))
    layer = _empty_layer(path, [names[i] for i in columns], QgsWkbTypes.displayString(kind))
    if not layer.dataProvider().addFeatures(features)[0]:
        raise HyperpursuitError(
            f"{path.name} mixes kinds of geometry below a title. Delete the rows above its header."
        )
    return layer


def _empty_layer(path: Path, names: Sequence[str], geometry: str) -> QgsVectorLayer:
    fields = "".join(f"&field={quote(name, safe='')}:string(0)" for name in names)
    layer = QgsVectorLayer(f"{geometry}?{fields}", path.stem, "memory")
    layer.setCustomProperty(FILE_PROPERTY, str(path))
    prj = path.with_suffix(".prj")
    wkt = prj.read_text("utf-8", "replace") if prj.is_file() else ""
    layer.setCrs(QgsCoordinateReferenceSystem.fromWkt(wkt))
    return layer
