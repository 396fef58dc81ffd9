"""Large scenes and layers, made by repeating Indian Pines with fresh noise."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

import numpy as np
from osgeo import gdal, ogr

from ...scripts.headless import ROOT

SCENE, FIELDS = ROOT / "sample" / "scene.tif", ROOT / "sample" / "fields.gpkg"
SIDE = 145
CLASS_COUNTS = (16, 64, 256)
PACKED = ["TILED=YES", "COMPRESS=DEFLATE", "PREDICTOR=2", "ZLEVEL=1", "NUM_THREADS=ALL_CPUS"]
# A class, and the row, column and side of a square of its pixels.
Square = tuple[int, int, int, int]


def scene(path: Path, side: int, n_bands: int, options: Iterable[str] = ()) -> None:
    bands = np.linspace(0, 199, n_bands + 2)[1:-1].round().astype(int)
    strip = _repeated(gdal.Open(str(SCENE)).ReadAsArray()[bands], side)
    driver = "ENVI" if path.suffix == ".bil" else "GTiff"
    large = _create(path, driver, side, n_bands, gdal.GDT_UInt16, options)
    rng = np.random.default_rng(0)
    for row in range(0, side, SIDE):
        rows = strip[:, : side - row]
        large.WriteArray(rows + rng.integers(0, 20, rows.shape, np.uint16), 0, row)


def band_files(path: Path, side: int, n_bands: int) -> None:
    scene(whole := path.with_suffix(".tif"), side, n_bands, ["INTERLEAVE=BAND"])
    names = [str(path.with_name(f"{path.stem}-{band}.tif")) for band in range(n_bands)]
    for band, name in enumerate(names, 1):
        gdal.Translate(name, str(whole), bandList=[band])
    gdal.BuildVRT(str(path), names, separate=True).FlushCache()
    whole.unlink()


def class_map(path: Path, side: int) -> None:
    strip = _repeated(_truth(), side)
    strip[strip == 0] = 17  # the ground between the fields
    large = _create(path, "GTiff", side, 1, gdal.GDT_Byte, PACKED)
    for row in range(0, side, SIDE):
        large.WriteArray(strip[: side - row], 0, row)


def plots(path: Path, count: int, size: int, tiles: int, classes: Iterable[int] = ()) -> None:
    """Squares at random places of the fields, over `tiles` repeats each way."""
    truth, rng = _truth(), np.random.default_rng(0)
    wanted = np.isin(truth, list(classes) or range(1, 17))
    places = rng.permutation(np.argwhere(np.tile(wanted, (tiles, tiles))))[:count]
    _write(path, ((truth[r % SIDE, c % SIDE], r, c, size) for r, c in places))


def fifty_classes(path: Path) -> None:
    """Each field is a class, and the seven largest are two."""
    fields, squares = _truth("fid"), []
    for rank, field in enumerate(np.bincount(fields.ravel())[1:].argsort()[::-1] + 1):
        for index, (row, column) in enumerate(places := np.argwhere(fields == field)[::3]):
            second = rank < 7 and index >= len(places) // 2
            squares.append((rank + 1 + 43 * second, row, column, 1))
    _write(path, squares)


def many_classes(path: Path, count: int) -> None:
    """Each class is a square of the sample scene, with two plots of 3 x 3 pixels."""
    corners = [(label + 1, label // 16 * 9, label % 16 * 9) for label in range(count)]
    _write(path, ((label, r + by, c + by, 3) for label, r, c in corners for by in (0, 5)))


def huge_polygons(path: Path) -> None:
    """7 million pixels in four classes, the largest 40 times the smallest."""
    classes = np.repeat([1, 2, 3, 4], [440, 200, 49, 11])
    _write(path, ((label, i // 27 * 400, i % 27 * 400, 100) for i, label in enumerate(classes)))


MAKERS: dict[str, Callable[[Path], None]] = {
    "large.tif": partial(scene, side=2030, n_bands=200),
    "tenfold.tif": partial(scene, side=6420, n_bands=200, options=["BIGTIFF=YES"]),
    "packed.tif": partial(scene, side=2030, n_bands=200, options=PACKED),
    "large.bil": partial(scene, side=2030, n_bands=200, options=["INTERLEAVE=BIL"]),
    "deep.tif": partial(scene, side=1450, n_bands=425),
    "bands.vrt": partial(band_files, side=2030, n_bands=200),
    "sentinel.tif": partial(scene, side=10980, n_bands=10, options=["TILED=YES"]),
    "map.tif": partial(class_map, side=10000),
    "small-map.tif": partial(class_map, side=SIDE),
    "points.gpkg": partial(
        plots, count=1800, size=1, tiles=1, classes=(2, 3, 5, 8, 10, 11, 12, 14)
    ),
    "scattered.gpkg": partial(plots, count=1000, size=1, tiles=14),
    "many.gpkg": partial(plots, count=20_000, size=3, tiles=14),
    "fifty.gpkg": fifty_classes,
    **{f"{count}.gpkg": partial(many_classes, count=count) for count in CLASS_COUNTS},
    "huge.gpkg": huge_polygons,
}


def make(path: Path) -> None:
    gdal.UseExceptions()
    gdal.SetCacheMax(2**30)
    MAKERS[path.name](path)


def _repeated(image: np.ndarray, width: int) -> np.ndarray:
    return np.tile(image, -(-width // SIDE))[..., :width]


def _create(
    path: Path | str, driver: str, side: int, n_bands: int, kind: int, options: Iterable[str] = ()
) -> gdal.Dataset:
    small = gdal.Open(str(SCENE))
    new = gdal.GetDriverByName(driver).Create(str(path), side, side, n_bands, kind, list(options))
    new.SetGeoTransform(small.GetGeoTransform())
    new.SetProjection(small.GetProjection())
    return new


def _truth(column: str = "class_id") -> np.ndarray:
    labels = _create("", "MEM", SIDE, 1, gdal.GDT_Byte)
    query = f"SELECT *, {column} + 0 AS burnt FROM fields"
    gdal.Rasterize(labels, str(FIELDS), SQLStatement=query, attribute="burnt")
    return labels.ReadAsArray()


def _write(path: Path, squares: Iterable[Square]) -> None:
    small = gdal.Open(str(SCENE))
    left, step, _, top, _, _ = small.GetGeoTransform()
    store = ogr.GetDriverByName("GPKG").CreateDataSource(str(path))
    layer = store.CreateLayer("samples", small.GetSpatialRef(), ogr.wkbPolygon)
    layer.CreateField(ogr.FieldDefn("class_id", ogr.OFTInteger))
    layer.StartTransaction()
    for label, row, column, side in squares:
        west, north = left + step * column, top - step * row
        east, south = west + step * side, north - step * side
        ring = f"{west} {north}, {east} {north}, {east} {south}, {west} {south}, {west} {north}"
        feature = ogr.Feature(layer.GetLayerDefn())
        feature.SetField(0, int(label))
        feature.SetGeometry(ogr.CreateGeometryFromWkt(f"POLYGON (({ring}))"))
        layer.CreateFeature(feature)
    layer.CommitTransaction()
