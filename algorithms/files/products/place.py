"""Where a source's pixels lie, in GDAL's terms.

Unlike `Grid`, it holds no QGIS CRS: one that is first made in a worker thread ends with it.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from osgeo import gdal, osr

from ....core.grid.windows import Window
from ..gdal_calls import gdal_errors
from ..raster.grid import NO_GEOTRANSFORM

EARTH_RADIUS = 6_371_008.8  # metres, the IUGG's mean
# Pixel edges this close, in pixels, are the same edge. Headers often round coordinates.
ALIGNED_WITHIN = 0.01
LATTICE_SIDE = 100  # so that shares of an extent are good to a percent


class Nesting(NamedTuple):
    """The `window` of a grid that a source covers, each of its pixels `down` by `across` there."""

    window: Window
    down: int
    across: int


@dataclass(frozen=True)
class Place:
    """(rows, columns), a GDAL geotransform, and a CRS as WKT, which may be empty."""

    shape: tuple[int, int]
    geotransform: tuple[float, ...] = NO_GEOTRANSFORM
    crs: str = ""

    @classmethod
    def of(cls, dataset: gdal.Dataset) -> Place:
        shape = dataset.RasterYSize, dataset.RasterXSize
        return cls(shape, dataset.GetGeoTransform(), dataset.GetProjection())

    @property
    def is_georeferenced(self) -> bool:
        return self.geotransform != NO_GEOTRANSFORM

    @property
    def whole(self) -> Window:
        return Window(0, 0, *self.shape)

    @property
    def affine(self) -> np.ndarray:
        """The matrix from (column, row, 1) to (x, y, 1)."""
        x, x_by_column, x_by_row, y, y_by_column, y_by_row = self.geotransform
        return np.array([[x_by_column, x_by_row, x], [y_by_column, y_by_row, y], [0, 0, 1]])

    @property
    def pixel_sides(self) -> tuple[float, float]:
        """Height and width of the central pixel, in the CRS's metres or, without one, as given."""
        width, height = np.hypot(*self.affine[:2, :2]).tolist()
        if not self.crs:
            return height, width
        crs = spatial_reference(self.crs)
        if not crs.IsGeographic():
            return height * crs.GetLinearUnits(), width * crs.GetLinearUnits()
        radians = crs.GetAngularUnits()
        latitude = (self.affine @ (self.shape[1] / 2, self.shape[0] / 2, 1))[1] * radians
        return (
            height * radians * EARTH_RADIUS,
            width * radians * EARTH_RADIUS * abs(math.cos(latitude)),
        )

    def nesting_in(self, grid: Place) -> Nesting | None:
        """How it lies on `grid`, if each of its pixels is a whole number of that one's."""
        if not self.shares_crs(grid):
            return None
        exact = np.linalg.solve(grid.affine, self.affine)
        rounded = np.rint(exact)
        drift = np.abs(exact - rounded) @ (self.shape[1], self.shape[0], 1)
        (across, shear, column), (tilt, down, row) = rounded[:2].astype(np.int64).tolist()
        if drift.max() > ALIGNED_WITHIN or shear or tilt or min(down, across) < 1:
            return None
        rows, columns = self.shape
        return Nesting(Window(row, column, rows * down, columns * across), down, across)

    def shares_crs(self, other: Place) -> bool:
        if self.crs == other.crs or not (self.crs and other.crs):
            return True
        return bool(spatial_reference(self.crs).IsSame(spatial_reference(other.crs)))

    def pixels_in(self, other: Place, columns: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """Positions here as (2, n) columns and rows of `other`. NaN where its CRS has none."""
        points = self.affine @ np.array([columns, rows, np.ones(len(rows))])
        if not self.shares_crs(other):
            with gdal_errors("Cannot convert between the rasters' CRSs", "Check each one's CRS."):
                convert = osr.CoordinateTransformation(
                    spatial_reference(self.crs), spatial_reference(other.crs)
                )
            points[:2] = np.array([_converted(convert, point) for point in points[:2].T]).T
        return (np.linalg.inv(other.affine) @ points)[:2]

    def share_within(self, other: Place) -> float:
        """How much of this extent lies in the other."""
        steps = (np.arange(LATTICE_SIDE) + 0.5) / LATTICE_SIDE
        columns, rows = np.meshgrid(steps * self.shape[1], steps * self.shape[0])
        columns, rows = self.pixels_in(other, columns.ravel(), rows.ravel())
        inside = (columns >= 0) & (columns <= other.shape[1])
        return float(np.mean(inside & (rows >= 0) & (rows <= other.shape[0])))

    def coarseness_of(self, other: Place) -> float:
        """The side of a pixel of `other`, in this one's pixels, at this one's centre."""
        row, column = self.shape[0] / 2, self.shape[1] / 2
        corners = self.pixels_in(other, column + np.array([0, 1, 0]), row + np.array([0, 0, 1]))
        (a, b), (c, d) = corners[:, 1:] - corners[:, :1]
        return float(abs(a * d - b * c) ** -0.5)


def spatial_reference(wkt: str) -> osr.SpatialReference:
    with gdal_errors("Cannot read a CRS", "The file may be damaged: download it again."):
        # From GDAL 3.7, `osr` prints a warning unless it is told how to report failures.
        with getattr(osr, "ExceptionMgr", nullcontext)():
            crs = osr.SpatialReference()
        if wkt and crs.ImportFromWkt(wkt):
            raise RuntimeError("")
    crs.SetAxisMappingStrategy(osr.OAMS_TRADITIONAL_GIS_ORDER)
    return crs


def epsg(code: int) -> str:
    """The WKT of an EPSG code."""
    crs = spatial_reference("")
    with gdal_errors(f"Cannot find the product's CRS, EPSG:{code}", "Download it again."):
        crs.ImportFromEPSG(code)
    return crs.ExportToWkt()


def geotransform_of(numbers: Sequence[float]) -> tuple[float, ...]:
    """Six numbers from a product's metadata, checked to be a grid."""
    if len(numbers) != 6 or not np.isfinite(numbers).all() or not gdal.InvGeoTransform(numbers):
        raise ValueError(f"the grid {list(numbers)}")
    return tuple(map(float, numbers))


def _converted(convert: osr.CoordinateTransformation, point: np.ndarray) -> tuple[float, float]:
    """One at a time, since a point outside a CRS's domain fails all that come with it."""
    gdal.PushErrorHandler("CPLQuietErrorHandler")
    try:
        x, y, _ = convert.TransformPoint(*point.tolist())
    except RuntimeError:
        return math.nan, math.nan
    finally:
        gdal.PopErrorHandler()
    return (x, y) if math.isfinite(x + y) else (math.nan, math.nan)
