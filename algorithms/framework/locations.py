"""Which files a run's parameters name."""

from __future__ import annotations

import os
from collections.abc import Iterable
from pathlib import Path

from osgeo import gdal
from qgis.core import QgsDataSourceUri, QgsProviderRegistry, QgsVectorLayer

from ...core.errors import HyperpursuitError
from ..files.gdal_calls import gdal_errors, returned
from ..files.raster.envi import with_short_lines
from ..files.raster.raster_input import RasterInput
from ..files.samples.tables import FILE_PROPERTY
from ..files.write.geopackage import DATABASE_SUFFIXES
from ..files.write.outputs import Location
from ..files.write.vector_output import driver_for
from .declare import Parameter, formats_of


def raster_target(parameter: Parameter, destination: str) -> Location:
    path = Path(destination if Path(destination).suffix else f"{destination}.tif")
    if path.suffix.lower()[1:] not in (formats := formats_of(parameter)):
        kind, extension = (" or VRT", " or .vrt") if "vrt" in formats else ("", "")
        raise HyperpursuitError(
            f"{parameter.name()} is written as a GeoTIFF{kind}, so {path.name} needs the "
            f"extension .tif{extension}."
        )
    return Location(path)


def vector_target(name: str, destination: str) -> Location | None:
    """The file of a feature sink, or None for a layer in memory or on a database server."""
    provider, colon, rest = destination.partition(":")
    if provider == "ogr":
        uri = QgsDataSourceUri(rest)
        file, layer = uri.database() or rest, uri.table()
    elif destination == "TEMPORARY_OUTPUT" or (colon and _is_provider(provider)):
        return None
    else:
        file, _, layer = destination.partition("|layername=")
    path = Path(file if Path(file).suffix else f"{file}.gpkg")
    if not driver_for(path):
        raise HyperpursuitError(
            f"{name}: {path.suffix} is not a vector format that QGIS writes. Try .gpkg or .csv."
        )
    if path.suffix.lower() == ".gdb":
        raise HyperpursuitError(
            f"{name}: a .gdb is a folder, which cannot be replaced safely. Write a .gpkg instead."
        )
    return Location(path, layer or path.stem if path.suffix.lower() in DATABASE_SUFFIXES else None)


def files_of_vector(layer: QgsVectorLayer) -> list[Location]:
    """The file behind a layer, its table of attributes, and its style."""
    parts = QgsProviderRegistry.instance().decodeUri(layer.providerType(), layer.source())
    if not (path := _existing(parts.get("path", layer.customProperty(FILE_PROPERTY)))):
        return []
    beside = [Location(path.with_suffix(suffix)) for suffix in (".qml", ".dbf")]
    return [Location(path, parts.get("layerName") or None), *beside]


def files_of_rasters(rasters: Iterable[RasterInput]) -> list[Location]:
    """The files behind rasters: their headers and a VRT's sources too, and their styles."""
    paths = []
    for raster in rasters:
        parts = QgsProviderRegistry.instance().decodeUri(raster.provider, raster.source)
        if path := _existing(parts.get("path")):
            paths += [path.with_suffix(".qml"), path]
        if raster.provider == "gdal":
            files = _raster_files(raster.source.partition("|option:")[0])
            paths += filter(None, map(_existing, sorted(files)))
    return list(map(Location, paths))


def _existing(name: str | None) -> Path | None:
    """Names such as HDF5:"scene.h5"://cube and addresses on the web are no paths.

    On Windows `pathlib` raises errors for them, where `os.path.exists` just says no.
    """
    return Path(name) if name and os.path.exists(name) else None


def _raster_files(source: str) -> set[str]:
    """GDAL lists a VRT's sources, but not those of a VRT among them."""
    files: set[str] = set()
    waiting = [with_short_lines(source) or source]  # GDAL 3.6 calls a long line an error
    while waiting:
        with gdal_errors(f"Cannot read {waiting[-1]}", "Check that the file is whole."):
            found = set(returned(gdal.Open(waiting.pop())).GetFileList() or []) - files
        files |= found
        waiting += [file for file in found - {source} if file.lower().endswith(".vrt")]
    return files


def _is_provider(word: str) -> bool:
    return word == "postgis" or word in QgsProviderRegistry.instance().providerList()
