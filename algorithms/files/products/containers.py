"""Arrays and attributes in HDF5 and netCDF files, through GDAL's multidimensional API.

GDAL's ordinary API takes rows for bands in some of these files, and flips others.
"""

from __future__ import annotations

import threading
from collections.abc import Iterator, Sequence
from dataclasses import replace
from html import escape
from typing import Any

import numpy as np
from osgeo import gdal, gdal_array

from ....core.descriptions import MAX_BANDS
from ....core.errors import HyperpursuitError
from ....core.grid.windows import Window
from ..gdal_calls import returned
from ..raster.axes import GROUPS_DOWN
from ..raster.raster_file import DAMAGED
from .delivery import Delivered, require_driver
from .place import Place
from .sources import Raster, reading

HDF5_SIGNATURE, NETCDF_SIGNATURE = b"\x89HDF", b"CDF"
PROBE = (
    '<VRTDataset rasterXSize="1" rasterYSize="1"><VRTRasterBand><SimpleSource>'
    "<SourceFilename>{}</SourceFilename></SimpleSource></VRTRasterBand></VRTDataset>"
)
# The HDF5 library is not safe in two threads at once.
_LOCK = threading.Lock()


class Container:
    """An open file. Paths in it are like "/group/array", and a missing one is a `KeyError`."""

    def __init__(self, file: Delivered) -> None:
        self.file, self.name = file, file.name
        is_classic = file.head(3) == NETCDF_SIGNATURE
        is_netcdf = is_classic or file.name.lower().endswith((".nc", ".nc4"))
        driver = "netCDF" if is_netcdf else "HDF5"
        require_driver(self.name, [driver])
        if is_netcdf and file.path.startswith("/vsi"):
            raise HyperpursuitError(f"{self.name} is netCDF, which is read only once unpacked.")
        flags = gdal.OF_MULTIDIM_RASTER | gdal.OF_VERBOSE_ERROR
        with reading(file.path):
            self._dataset = returned(gdal.OpenEx(file.path, flags, allowed_drivers=[driver]))
            self._root = returned(self._dataset.GetRootGroup())
        if is_classic:
            self._require_whole()

    def __contains__(self, path: str) -> bool:
        return self._find(path) is not None

    def __getitem__(self, path: str) -> Any:
        """A group or an array."""
        if (found := self._find(path)) is None:
            raise KeyError(path)
        return found

    def groups(self, path: str = "") -> list[str]:
        return list(self[path].GetGroupNames() or ())

    def arrays(self, path: str = "") -> Iterator[str]:
        """The paths of all arrays in and below a group."""
        yield from (f"{path}/{name}" for name in _array_names(self[path]))
        for name in self.groups(path) if path.count("/") < GROUPS_DOWN else ():
            yield from self.arrays(f"{path}/{name}")

    def attributes(self, path: str = "") -> Attributes:
        with reading(self.file.path):
            return Attributes({each.GetName(): each for each in self[path].GetAttributes() or ()})

    def values(self, path: str, most: int = MAX_BANDS) -> np.ndarray:
        """A short array, flattened."""
        array = self[path]
        if array.GetTotalElementsCount() > most:
            raise ValueError(f"over {most:,} values in {path}")
        with reading(self.file.path):
            is_text = array.GetDataType().GetClass() == gdal.GEDTC_STRING
            return np.ravel(returned(array.Read() if is_text else array.ReadAsArray()))

    def text(self, path: str) -> str:
        return str(self.values(path)[0]).strip()

    def nodata(self, path: str, default: float | None = None) -> float | None:
        """An array's fill value, which GDAL takes from its attributes only if the types agree."""
        declared = self[path].GetNoDataValueAsDouble()
        if declared is None and "_FillValue" in (attributes := self.attributes(path)):
            return attributes.number("_FillValue")
        return default if declared is None else declared

    def _find(self, path: str) -> Any:
        found = self._root
        with reading(self.file.path):
            for name in filter(None, path.split("/")):
                if isinstance(found, gdal.Group) and name in (found.GetGroupNames() or ()):
                    found = found.OpenGroup(name)
                elif isinstance(found, gdal.Group) and name in _array_names(found):
                    found = found.OpenMDArray(name)
                else:
                    return None
        return found

    def _require_whole(self) -> None:
        """Classic netCDF reads on past the end of a file, as zeros."""
        arrays = [self[path] for path in self.arrays()]
        numeric = [each for each in arrays if each.GetDataType().GetClass() == gdal.GEDTC_NUMERIC]
        needed = sum(a.GetTotalElementsCount() * a.GetDataType().GetSize() for a in numeric)
        if gdal.VSIStatL(self.file.path).size < needed:
            raise HyperpursuitError(f"{self.name} is shorter than its arrays. {DAMAGED}")


def _array_names(group: gdal.Group) -> list[str]:
    """Unless asked, GDAL hides netCDF's scalars, which is where a CRS is kept."""
    return list(group.GetMDArrayNames(["SHOW_ALL=YES"]) or ())


class Attributes(dict):
    """GDAL's attributes of a group or array, by name."""

    def numbers(self, name: str) -> np.ndarray:
        """Some products write their numbers as text."""
        value = self[name].Read()
        return np.array(value.split() if isinstance(value, str) else value, float).ravel()

    def number(self, name: str) -> float:
        return float(self.numbers(name)[0])

    def text(self, name: str, default: str | None = None) -> str:
        if name not in self and default is not None:
            return default
        return self[name].ReadAsString() or ""


class Cube:
    """An array as a `Source`. `axes` is their order in the file, such as "yxb" or "yx"."""

    def __init__(self, container: Container, path: str, axes: str) -> None:
        self._container, self._path, self._axes = container, path, axes
        self._array = container[path]
        sizes = [dimension.GetSize() for dimension in self._array.GetDimensions()]
        code = self._array.GetDataType().GetNumericDataType()
        if len(sizes) != len(axes) or not all(sizes) or not code or gdal.DataTypeIsComplex(code):
            raise ValueError(f"another kind of array at {path}")
        size = {"b": 1, **dict(zip(axes, sizes))}
        self.n_bands: int = size["b"]
        self.place = Place((size["y"], size["x"]))
        self.dtype = np.dtype(gdal_array.GDALTypeCodeToNumericTypeCode(code))
        chunk = self._array.GetBlockSize()
        self.is_chunked = all(chunk)
        # Without chunks, a row is read with all that the file keeps inside it.
        row = {axis: size[axis] if axes.index(axis) > axes.index("y") else 1 for axis in axes}
        block = {"b": 1, **(dict(zip(axes, chunk)) if self.is_chunked else row)}
        self.block = block["b"], block["y"], block["x"]

    def placed(self, geotransform: tuple[float, ...], crs: str) -> Cube:
        self.place = Place(self.place.shape, geotransform, crs)
        return self

    def read(self, window: Window, bands: Sequence[int]) -> np.ndarray:
        return self.read_span(window, bands)[np.subtract(bands, min(bands))]

    def read_span(self, window: Window, bands: Sequence[int]) -> np.ndarray:
        """Every band from the least of `bands` to the greatest, in the file's own layout."""
        start = {"b": min(bands), "y": window.row, "x": window.column}
        count = {"b": max(bands) - min(bands) + 1, "y": window.height, "x": window.width}
        starts, counts = ([each[axis] for axis in self._axes] for each in (start, count))
        with _LOCK, reading(self._container.file.path):
            values = returned(self._array.ReadAsArray(array_start_idx=starts, count=counts))
        order = [self._axes.index(axis) for axis in "byx" if axis in self._axes]
        return values.transpose(order) if "b" in self._axes else values.transpose(order)[None]

    def as_raster(self) -> Raster | None:
        """GDAL's HDF5 driver reads a band-first array as it is, from netCDF-4 files too."""
        file = self._container.file
        if self._axes != "byx" or file.head(4) != HDF5_SIGNATURE:
            return None
        name = f'HDF5:"{file.path}":/{self._path.replace(" ", "_")}'
        try:
            # Some versions complain of HDF-EOS metadata, which within a VRT fails the read.
            Raster.at(PROBE.format(escape(name))).read(Window(0, 0, 1, 1), [0])
            raster = Raster.at(name)
        except HyperpursuitError:
            return None
        agrees = (raster.n_bands, raster.place.shape) == (self.n_bands, self.place.shape)
        return replace(raster, place=self.place).as_raster() if agrees else None
