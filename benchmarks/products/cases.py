"""Each makes a product, and gives the GDAL command that writes the same pixels."""

from __future__ import annotations

from pathlib import Path

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from osgeo import gdal

from ...algorithms.files.products.place import epsg
from ..timings.inputs import SCENE
from . import mocks

SENTINEL_SIDE = 10980
EMIT_SHAPE, EMIT_BANDS = (1280, 1242), 285
EMIT_BAD = np.r_[128:143, 187:213]  # 41 bands, around 1,400 and 1,900 nm
EMIT_ANGLE = 35
# In GDAL's default layout, strips of whole pixels, gdalwarp takes many times longer.
LAYOUT = ["TILED=YES", "INTERLEAVE=BAND"]
AS_OPTIONS = [word for option in LAYOUT for word in ("-co", option)]


def sentinel2(folder: Path, share: float) -> tuple[Path, list[str]]:
    """The product, and the command that stacks the same bands at 10 m without masking them."""
    gdal.UseExceptions()
    side, random = round(SENTINEL_SIDE * share / 6) * 6, np.random.default_rng(0)
    field = gdal.Open(str(SCENE)).ReadAsArray()[40].astype(np.uint16)
    fine = np.tile(field, (-(-side // len(field)),) * 2)[:side, :side]
    fine = fine + random.integers(0, 20, fine.shape, np.uint16)
    by_size = {size: fine[:: size // 10, :: size // 10].copy() for size in (10, 20, 60)}
    images = {name: by_size[size] for name, size in mocks.sentinel_layers().items()}
    classes = np.where(_clouds(by_size[20].shape), 9, 4).astype(np.uint8)
    safe = mocks.write_sentinel2(folder, images | {"SCL_20m": classes})
    files = [str(next(safe.rglob(f"*{name}.jp2"))) for name in images]
    stack = str(folder / "stack.vrt")
    gdal.BuildVRT(stack, files, separate=True, resolution="highest").FlushCache()
    return safe, ["gdal_translate", *AS_OPTIONS, stack]


def emit(folder: Path, share: float) -> tuple[Path, list[str]]:
    """The product, and the command that warps the same good bands from a GeoTIFF."""
    gdal.UseExceptions()
    shape = round(EMIT_SHAPE[0] * share), round(EMIT_SHAPE[1] * share)
    noise = np.random.default_rng(0).random((sum(shape) - 1, EMIT_BANDS), np.float32)
    cube = sliding_window_view(noise, shape[1], axis=0).transpose(0, 2, 1)
    good = ~np.isin(np.arange(EMIT_BANDS), EMIT_BAD)
    lookup, to_cells = mocks.turned_table(shape, EMIT_ANGLE)
    masks = _clouds(shape)[..., None] & (np.arange(len(mocks.EMIT_MASKS)) == 0)
    product = mocks.write_emit(folder, cube, lookup, masks, good)
    west, step, _, north, _, _ = mocks.EMIT_GRID
    (a, b, x), (c, d, y) = to_cells * [[step], [-step]]
    raw, create = str(folder / "swath.tif"), gdal.GetDriverByName("GTiff").Create
    swath = create(raw, shape[1], shape[0], int(good.sum()), gdal.GDT_Float32, LAYOUT)
    swath.SetGeoTransform((west + x, a, b, north + y, c, d))
    swath.SetProjection(epsg(4326))
    for number, index in enumerate(np.flatnonzero(good), 1):
        swath.GetRasterBand(number).WriteArray(cube[..., index].copy())
    swath.FlushCache()
    _, rows, columns = lookup.shape
    bounds = map(str, (west, north - rows * step, west + columns * step, north))
    size = str(columns), str(rows)
    return product, [
        "gdalwarp",
        "-te",
        *bounds,
        "-ts",
        *size,
        "-dstnodata",
        "nan",
        *AS_OPTIONS,
        raw,
    ]


def _clouds(shape: tuple[int, ...]) -> np.ndarray:
    """Round patches over about a fifth of a scene."""
    down, across = (np.sin(np.linspace(0, 40, side, dtype=np.float32)) for side in shape)
    return np.outer(down, across) > 0.45
