"""Virtual rasters: one that stacks, scales and masks its sources, and one that warps another."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import cast
from xml.etree.ElementTree import Element, SubElement, fromstring, tostring  # nosec B405

from osgeo import gdal

from ..gdal_calls import close, returned
from .coding import Coding
from .description import SourceBand
from .geotiff import Layer, in_order, writing
from .place import Nesting, Place
from .sources import Raster


def write_vrt(path: Path, layers: Sequence[Layer], grid: Place, coding: Coding) -> None:
    """Every source is a `Raster` whose pixels nest in the grid."""
    rows, columns = grid.shape
    root = Element("VRTDataset", rasterXSize=str(columns), rasterYSize=str(rows))
    bands, kind = in_order(layers), gdal.GetDataTypeName(coding.gdal_type)
    elements = [
        SubElement(root, "VRTRasterBand", dataType=kind, band=str(number))
        for number in range(1, len(bands) + 1)
    ]
    for layer in layers:
        for number, band in zip(layer.numbers, layer.bands):
            raster = cast(Raster, band.source)
            elements[number - 1].append(
                _source(raster, band.index, grid, path.parent, _conversion(band, coding))
            )
            if layer.mask:
                # Painted over the band: nothing where the mask is 0, and nodata elsewhere.
                paint = {"NODATA": 0, "ScaleRatio": 0, "ScaleOffset": coding.nodata}
                mask = cast(Raster, layer.mask)
                elements[number - 1].append(_source(mask, 0, grid, path.parent, paint))
    path.write_bytes(tostring(root, encoding="utf-8"))
    with writing(path):
        coding.label(dataset := returned(gdal.Open(str(path), gdal.GA_Update)), bands, grid)
        close(dataset)


def write_warped(path: Path, source: Path, grid: Place, resampling: str, side: int) -> None:
    """A VRT that gives `source` on `grid`, in square blocks."""
    rows, columns = grid.shape
    x, y, _ = grid.affine @ [[0, columns, 0, columns], [0, 0, rows, rows], [1, 1, 1, 1]]
    with writing(path):
        options = gdal.WarpOptions(
            format="VRT", dstSRS=grid.crs or None, width=columns, height=rows,
            outputBounds=(x.min(), y.min(), x.max(), y.max()), resampleAlg=resampling,
            warpOptions=["UNIFIED_SRC_NODATA=NO"],
        )  # fmt: skip
        close(returned(gdal.Warp(str(path), str(source), options=options)))
    # GDAL warps to any grid, but has no option for a rotated one, or for the size of blocks.
    inverse = gdal.InvGeoTransform(grid.geotransform)
    texts = {
        "GeoTransform": _listed(grid.geotransform),
        "DstGeoTransform": _listed(grid.geotransform),
        "DstInvGeoTransform": _listed(inverse),
        "BlockXSize": str(side),
        "BlockYSize": str(side),
    }
    root = fromstring(path.read_bytes())  # nosec B314: GDAL has just written it
    for element in root.iter():
        element.text = texts.get(element.tag, element.text)
    path.write_bytes(tostring(root, encoding="utf-8"))


def _listed(numbers: Sequence[float]) -> str:
    return ",".join(map(repr, numbers))


def _conversion(band: SourceBand, coding: Coding) -> dict[str, object]:
    """The settings of a VRT source that do what `Coding.encode` does."""
    if not coding.is_float:
        return {} if band.saturated is None else {"NODATA": band.saturated}
    settings: dict[str, object] = {} if band.nodata is None else {"NODATA": band.nodata}
    if band.saturated is not None:
        line = [f"{n}:{n * band.scale + band.offset!r}" for n in (0, band.saturated - 1)]
        settings["LUT"] = ",".join([*line, f"{band.saturated}:nan"])
    elif (band.scale, band.offset) != (1, 0):
        settings |= {"ScaleRatio": band.scale, "ScaleOffset": band.offset}
    return settings


def _source(
    raster: Raster, index: int, grid: Place, folder: Path, settings: Mapping[str, object]
) -> Element:
    """Files in the VRT's own folder move with it, and so are named without one."""
    source = Element("ComplexSource" if settings else "SimpleSource")
    is_beside = Path(raster.path).parent == folder
    name = SubElement(source, "SourceFilename", relativeToVRT=str(int(is_beside)))
    name.text = Path(raster.path).name if is_beside else raster.path
    if raster.options:
        options = SubElement(source, "OpenOptions")
        for key, _, value in (option.partition("=") for option in raster.options):
            SubElement(options, "OOI", key=key).text = value
    SubElement(source, "SourceBand").text = str(index + 1)
    reach = cast(Nesting, raster.place.nesting_in(grid)).window
    for tag, window in (("SrcRect", raster.place.whole), ("DstRect", reach)):
        SubElement(source, tag, dict(zip(("yOff", "xOff", "ySize", "xSize"), map(str, window))))
    for tag, setting in settings.items():
        SubElement(source, tag).text = str(setting)
    return source
