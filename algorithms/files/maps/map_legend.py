"""The names and colours that a class map carries, wherever its maker put them."""

from __future__ import annotations

from osgeo import gdal

from ....core.errors import HyperpursuitError
from ..raster.raster_input import RasterInput
from ..samples.label_values import UNDECODED, label_of, text_of


def read_map_legend(layer: RasterInput, band: gdal.Band) -> tuple[dict[int, str], dict[int, str]]:
    """Names and colours by pixel value. The layer's style overrides what the file says."""
    styled = [(label_of(entry.value), entry) for entry in layer.palette]
    entries = {value: entry for value, entry in styled if isinstance(value, int)}
    given = [
        *_attribute_table_names(band.GetDefaultRAT()),
        *enumerate(band.GetCategoryNames() or ()),
        *((value, entry.label) for value, entry in entries.items()),
    ]
    names = {value: text_of(name) for value, name in given if label_of(name) not in (None, value)}
    if any(UNDECODED in name for name in names.values()):
        raise HyperpursuitError(
            f"The class names of {layer.name} are not valid UTF-8 text. Save the file that holds "
            "them (.hdr, .aux.xml or .dbf) as UTF-8, or type them into the layer's "
            "Paletted/Unique values style."
        )
    return names, {value: entry.colour for value, entry in entries.items()}


def _attribute_table_names(table: gdal.RasterAttributeTable | None) -> list[tuple[int, str]]:
    if table is None:
        return []
    texts = [i for i in range(table.GetColumnCount()) if table.GetTypeOfCol(i) == gdal.GFT_String]
    if not texts:
        return []
    names = max(table.GetColOfUsage(gdal.GFU_Name), texts[0])
    values = table.GetColOfUsage(gdal.GFU_MinMax)
    return [
        (
            row if values < 0 else table.GetValueAsInt(row, values),
            table.GetValueAsString(row, names),
        )
        for row in range(table.GetRowCount())
    ]
