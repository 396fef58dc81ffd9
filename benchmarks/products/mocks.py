"""Files laid out as Sentinel-2 and EMIT are delivered. The tests make small ones with these."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from osgeo import gdal, gdal_array

from ...algorithms.files.gdal_calls import close, gdal_errors
from ...algorithms.files.products.place import epsg

# Each band's resolution in metres and its wavelength, in the order of the metadata's band ids.
SENTINEL_BANDS = {
    "B1": (60, 442.7), "B2": (10, 492.7), "B3": (10, 559.8), "B4": (10, 664.6),
    "B5": (20, 704.1), "B6": (20, 740.5), "B7": (20, 782.8), "B8": (10, 832.8),
    "B8A": (20, 864.7), "B9": (60, 945.1), "B10": (60, 1373.5), "B11": (20, 1613.7),
    "B12": (20, 2202.4),
}  # fmt: skip
SENTINEL_CRS, WEST, NORTH = 32616, 500_000, 4_500_000
JPEG2000 = ["REVERSIBLE=YES", "QUALITY=100", "BLOCKXSIZE={0}", "BLOCKYSIZE={0}"]
TILE_SIDES = {10: 1024, 20: 640, 60: 192}
EMIT_NAME = "EMIT_L2A_{}_001_20230801T120000_2321308_004.nc"
EMIT_GRID = (-87.0, 0.000542, 0.0, 40.65, 0.0, -0.000542)
EMIT_MASKS = [
    "Cloud flag", "Cirrus flag", "Water flag", "Spacecraft Flag", "Dilated Cloud Flag",
    "AOD550", "H2O (g cm-2)", "Aggregate Flag",
]  # fmt: skip
ROWS_AT_ONCE = 64


class Array(NamedTuple):
    """`dimensions` are names, separated by spaces. `options` are GDAL's for a netCDF array."""

    values: Any
    dimensions: str
    attributes: Mapping[str, Any] = {}
    options: Sequence[str] = ()


def write_container(
    path: Path,
    arrays: Mapping[str, Array],
    attributes: Mapping[str, Mapping[str, Any]] | None = None,
    options: Sequence[str] = (),
) -> Path:
    """netCDF-4, which is also HDF5. `attributes` are by group, and the root's path is ""."""
    with gdal_errors(f"Cannot write {path}", ""):
        create = gdal.GetDriverByName("netCDF").CreateMultiDimensional
        dataset = create(str(path), options=[*options, "CONVENTIONS="])
        groups, dimensions = {"": dataset.GetRootGroup()}, {}
        for name, array in arrays.items():
            values = np.asarray(array.values)
            for axis, size in zip(array.dimensions.split(), values.shape):
                if axis not in dimensions:
                    dimensions[axis] = groups[""].CreateDimension(axis, "", "", size)
            folder, _, leaf = name.rpartition("/")
            axes = [dimensions[axis] for axis in array.dimensions.split()]
            _write_array(_group(groups, folder), leaf, axes, array._replace(values=values))
        for name, stated in (attributes or {}).items():
            _write_attributes(_group(groups, name), stated)
        del groups, dimensions, axes
        close(dataset)
    return path


def write_sentinel2(
    folder: Path, images: Mapping[str, np.ndarray], offset: int | None = -1000, level: str = "2A"
) -> Path:
    """A .SAFE folder. `images` are by names such as "B02_10m"; one array is encoded once."""
    safe = folder / f"S2A_MSIL{level}_20230821T161831_N0509_R040_T16TEK_20230822T001825.SAFE"
    names = {n: f"GRANULE/L2A_T16TEK/IMG_DATA/R{n[-3:]}/T16TEK_20230821T161831_{n}" for n in images}
    encoded: dict[int, Path] = {}
    for name, pixels in images.items():
        (path := safe / f"{names[name]}.jp2").parent.mkdir(parents=True, exist_ok=True)
        if encoded.setdefault(id(pixels), path) == path:
            _write_jpeg2000(path, pixels, int(name[-3:-1]))
        else:
            os.link(encoded[id(pixels)], path)
    files = "".join(f"<IMAGE_FILE>{name}</IMAGE_FILE>" for name in names.values())
    offsets = "".join(
        f'<BOA_ADD_OFFSET band_id="{n}">{offset}</BOA_ADD_OFFSET>'
        for n in range(len(SENTINEL_BANDS) if offset else 0)
    )
    bands = "".join(
        f'<Spectral_Information bandId="{n}" physicalBand="{name}"><RESOLUTION>{size}</RESOLUTION>'
        f"<Wavelength><CENTRAL>{nm}</CENTRAL></Wavelength></Spectral_Information>"
        for n, (name, (size, nm)) in enumerate(SENTINEL_BANDS.items())
    )
    (safe / f"MTD_MSIL{level}.xml").write_text(
        f'<n1:Level-{level}_User_Product xmlns:n1="urn:mock"><n1:General_Info><Product_Info>'
        f"<PRODUCT_URI>{safe.name}</PRODUCT_URI><PROCESSING_LEVEL>Level-{level}</PROCESSING_LEVEL>"
        f'<Granule imageFormat="JPEG2000">{files}</Granule></Product_Info>'
        f"<BOA_QUANTIFICATION_VALUE>10000</BOA_QUANTIFICATION_VALUE>{offsets}{bands}"
        f"</n1:General_Info></n1:Level-{level}_User_Product>"
    )
    return safe


def sentinel_layers() -> dict[str, int]:
    """The file of each band at its own resolution, such as "B02_10m", and that resolution."""
    return {
        f"B{name[1:]:0>2}_{size}m": size
        for name, (size, _) in SENTINEL_BANDS.items()
        if name != "B10"
    }


def write_emit(
    folder: Path,
    cube: np.ndarray,
    table: np.ndarray,
    masks: np.ndarray,
    good: np.ndarray | None = None,
    options: Sequence[str] = (),
) -> Path:
    """The reflectance file and its masks. `table` has each map cell's row and column, from 1."""
    swath, grid = "downtrack crosstrack bands", "ortho_y ortho_x"
    shared = {f"/location/glt_{a}": Array(t.astype(np.int32), grid) for a, t in zip("yx", table)}
    about = {"": {"geotransform": EMIT_GRID, "spatial_ref": epsg(4326)}}
    bands = {"wavelengths": np.linspace(381, 2493, cube.shape[2], dtype=np.float32)}
    if good is not None:
        bands["good_wavelengths"] = good.astype(np.uint8)
    listed = {f"/sensor_band_parameters/{name}": Array(v, "bands") for name, v in bands.items()}
    flags = {
        "/mask": Array(masks.astype(np.float32), swath),
        "/sensor_band_parameters/mask_bands": Array(EMIT_MASKS, "bands"),
    }
    write_container(folder / EMIT_NAME.format("MASK"), flags | shared, about)
    reflectance = {"/reflectance": Array(cube, swath, {"_FillValue": -9999}, options)}
    return write_container(folder / EMIT_NAME.format("RFL"), reflectance | listed | shared, about)


def turned_table(shape: tuple[int, int], degrees: float) -> tuple[np.ndarray, np.ndarray]:
    """The look-up table of a swath at an angle, and the matrix from its (column, row, 1) to it."""
    cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    turn = np.array([[cos, -sin], [sin, cos]])
    corners = turn @ [[0, shape[1], 0, shape[1]], [0, 0, shape[0], shape[0]]]
    least = corners.min(axis=1)
    width, height = np.ceil(corners.max(axis=1) - least).astype(int)
    centres = np.mgrid[:height, :width][::-1] + (least + 0.5)[:, None, None]
    table = np.floor(np.tensordot(turn.T, centres, 1))[::-1]
    inside = ((table >= 0) & (table < np.array(shape)[:, None, None])).all(axis=0)
    return np.where(inside, table + 1, 0).astype(np.int32), np.c_[turn, -least]


def _write_jpeg2000(path: Path, pixels: np.ndarray, size: int) -> None:
    with gdal_errors(f"Cannot write {path}", ""):
        dataset = gdal_array.OpenArray(pixels)
        dataset.SetGeoTransform((WEST, size, 0, NORTH, 0, -size))
        dataset.SetProjection(epsg(SENTINEL_CRS))
        options = [option.format(TILE_SIDES[size]) for option in JPEG2000]
        gdal.GetDriverByName("JP2OpenJPEG").CreateCopy(str(path), dataset, options=options)


def _group(groups: dict[str, gdal.Group], path: str) -> gdal.Group:
    if path not in groups:
        parent, _, name = path.rpartition("/")
        groups[path] = _group(groups, parent).CreateGroup(name)
    return groups[path]


def _write_array(group: gdal.Group, name: str, axes: list[gdal.Dimension], array: Array) -> None:
    values, attributes = array.values, dict(array.attributes)
    written = group.CreateMDArray(name, axes, _type_of(values), list(array.options))
    if "_FillValue" in attributes:
        written.SetNoDataValueDouble(attributes.pop("_FillValue"))
    _write_attributes(written, attributes)
    if values.dtype.kind == "U":
        written.Write(values.tolist())
        return
    for first in range(0, len(values) if axes else 0, ROWS_AT_ONCE):
        part = np.ascontiguousarray(values[first : first + ROWS_AT_ONCE])
        written.WriteArray(part, [first] + [0] * (values.ndim - 1))


def _write_attributes(owner: Any, attributes: Mapping[str, Any]) -> None:
    for name, value in attributes.items():
        if isinstance(value, str):
            owner.CreateAttribute(name, [], _type_of(np.array(value))).Write(value)
        else:
            numbers = np.ravel(value).astype(float)
            attribute = owner.CreateAttribute(name, [len(numbers)], _type_of(numbers))
            attribute.WriteDoubleArray(numbers.tolist())


def _type_of(values: np.ndarray) -> gdal.ExtendedDataType:
    if values.dtype.kind == "U":
        return gdal.ExtendedDataType.CreateString()
    return gdal.ExtendedDataType.Create(gdal_array.NumericTypeCodeToGDALTypeCode(values.dtype))
