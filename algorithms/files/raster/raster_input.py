"""A raster input of an algorithm: where its pixels are, and what the user set on its layer."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

from qgis.core import QgsCoordinateReferenceSystem, QgsPalettedRasterRenderer, QgsRasterLayer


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
            layer.crs(),
            {
                n
                for n in numbers
                if data.sourceHasNoDataValue(n) and not data.useSourceNoDataValue(n)
            },
            {n: [(span.min(), span.max()) for span in data.userNoDataValues(n)] for n in numbers},
            [PaletteEntry(entry.value, entry.label, entry.color.name()) for entry in classes],
        )
