"""A raster input of an algorithm: where its pixels are, and what the user set on its layer."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

from osgeo import gdal
from qgis.core import QgsCoordinateReferenceSystem, QgsPalettedRasterRenderer, QgsRasterLayer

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
        data, renderer = layer.dataProvider(), layer.renderer()
        numbers = range(1, layer.bandCount() + 1)
        classes = renderer.classes() if isinstance(renderer, QgsPalettedRasterRenderer) else []
        return cls(
            layer.name(),
            layer.providerType(),
            layer.source(),
            _crs(layer),
            {
                n
                for n in numbers
                if data.sourceHasNoDataValue(n) and not data.useSourceNoDataValue(n)
            },
            {n: [(span.min(), span.max()) for span in data.userNoDataValues(n)] for n in numbers},
            [PaletteEntry(entry.value, entry.label, entry.color.name()) for entry in classes],
        )


def _crs(layer: QgsRasterLayer) -> QgsCoordinateReferenceSystem:
    """The layer's own, or else one that QGIS missed after a long line in an ENVI header."""
    if layer.crs().isValid() or not (mended := with_short_lines(layer.source())):
        return layer.crs()
    with gdal_errors(f"Cannot read {layer.name()}", "Check that the file is whole."):
        wkt = returned(gdal.Open(mended)).GetProjection()
    return QgsCoordinateReferenceSystem.fromWkt(wkt) if wkt else layer.crs()
