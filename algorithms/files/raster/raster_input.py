"""A raster input of an algorithm: where its pixels are, and what the user set on its layer."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from osgeo import gdal
from qgis.core import (
    QgsCoordinateReferenceSystem,
    QgsPalettedRasterRenderer,
    QgsProviderRegistry,
    QgsRasterDataProvider,
    QgsRasterLayer,
)

from ..gdal_calls import gdal_errors, returned
from .envi import with_short_lines


class PaletteEntry(NamedTuple):
    value: float
    label: str
    colour: str


@dataclass(frozen=True)
class RasterInput:
    """A copy of a layer's settings, which any thread may read while the user changes the layer.

    ignores_file_nodata : the numbers of the bands whose own nodata value is switched off.
    user_nodata : by band number, the lowest and highest value of each range set as nodata.
    palette : the classes of the layer's style, if that is paletted.
    """

    name: str
    provider: str
    source: str
    crs: QgsCoordinateReferenceSystem
    ignores_file_nodata: set[int]
    user_nodata: dict[int, list[tuple[float, float]]]
    palette: list[PaletteEntry]

    @classmethod
    def of(cls, layer: QgsRasterLayer) -> RasterInput:
        """Call this in the layer's own thread."""
        renderer = layer.renderer()
        classes = renderer.classes() if isinstance(renderer, QgsPalettedRasterRenderer) else []
        palette = [PaletteEntry(entry.value, entry.label, entry.color.name()) for entry in classes]
        return cls._of(layer.dataProvider(), layer.name(), layer.source(), layer.crs(), palette)

    @classmethod
    def of_file(cls, path: str) -> RasterInput | None:
        """An image of several bands, or None if the file is not one.

        To make a layer of it, QGIS would first gather statistics, for seconds if it is compressed.
        A single band needs its layer, whose style may show that it holds classes.
        """
        data = QgsProviderRegistry.instance().createProvider("gdal", path)
        if data is None or not data.isValid() or data.bandCount() < 2:
            return None
        return cls._of(data, Path(path).stem, path, data.crs(), [])

    @classmethod
    def _of(
        cls,
        data: QgsRasterDataProvider,
        name: str,
        source: str,
        crs: QgsCoordinateReferenceSystem,
        palette: list[PaletteEntry],
    ) -> RasterInput:
        numbers = range(1, data.bandCount() + 1)
        ignored = {
            n for n in numbers if data.sourceHasNoDataValue(n) and not data.useSourceNoDataValue(n)
        }
        ranges = {n: [(r.min(), r.max()) for r in data.userNoDataValues(n)] for n in numbers}
        return cls(name, data.name(), source, _crs(crs, source, name), ignored, ranges, palette)


def _crs(
    found: QgsCoordinateReferenceSystem, source: str, name: str
) -> QgsCoordinateReferenceSystem:
    """What QGIS found, or else a CRS that it missed after a long line in an ENVI header."""
    if found.isValid() or not (mended := with_short_lines(source)):
        return found
    with gdal_errors(f"Cannot read {name}", "Check that the file is whole."):
        wkt = returned(gdal.Open(mended)).GetProjection()
    return QgsCoordinateReferenceSystem.fromWkt(wkt) if wkt else found
