"""Where a raster's pixels lie on the ground."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from qgis.core import QgsCoordinateReferenceSystem, QgsRectangle
from qgis.PyQt.QtGui import QTransform

# What GDAL reports for a raster without georeferencing.
NO_GEOTRANSFORM = (0.0, 1.0, 0.0, 0.0, 0.0, 1.0)


@dataclass(frozen=True)
class Grid:
    """A raster's (rows, columns), its GDAL geotransform and its CRS, which may be invalid."""

    shape: tuple[int, int]
    geotransform: tuple[float, ...]
    crs: QgsCoordinateReferenceSystem

    @property
    def is_georeferenced(self) -> bool:
        return tuple(self.geotransform) != NO_GEOTRANSFORM

    @property
    def to_map(self) -> QTransform:
        """From (column, row) to map coordinates.

        QGIS draws a raster without georeferencing below the x axis, and so does this.
        """
        if not self.is_georeferenced:
            return QTransform.fromScale(1, -1)
        x, x_by_column, x_by_row, y, y_by_column, y_by_row = self.geotransform
        return QTransform(x_by_column, y_by_column, x_by_row, y_by_row, x, y)

    @property
    def extent(self) -> QgsRectangle:
        rows, columns = self.shape
        x, y = self.coordinates(np.array([0, 0, rows, rows]), np.array([0, columns, 0, columns]))
        return QgsRectangle(x.min(), y.min(), x.max(), y.max())

    def coordinates(self, rows: np.ndarray, columns: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Map x and y of positions in pixels. The first pixel's centre is at (0.5, 0.5)."""
        to_map = self.to_map
        return (
            to_map.dx() + columns * to_map.m11() + rows * to_map.m21(),
            to_map.dy() + columns * to_map.m12() + rows * to_map.m22(),
        )

    def positions(self, x: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Fractional rows and columns of map coordinates: the inverse of `coordinates`."""
        to_map = self.to_map
        # Not QTransform.inverted, which takes pixels of a millionth of a degree for singular.
        (a, b), (c, d) = np.linalg.inv([[to_map.m11(), to_map.m21()], [to_map.m12(), to_map.m22()]])
        x, y = x - to_map.dx(), y - to_map.dy()
        return c * x + d * y, a * x + b * y


def describe_place(extent: QgsRectangle, crs: QgsCoordinateReferenceSystem) -> str:
    """An extent and its CRS, for messages."""
    name = (crs.authid() or crs.description() or crs.toProj()) if crs.isValid() else "no CRS"
    return (
        f"x {extent.xMinimum():.9g} to {extent.xMaximum():.9g}, "
        f"y {extent.yMinimum():.9g} to {extent.yMaximum():.9g} ({name})"
    )


def gdal_wkt(crs: QgsCoordinateReferenceSystem) -> str:
    """Empty for a CRS that is not valid."""
    variant = QgsCoordinateReferenceSystem.WktVariant.WKT_PREFERRED_GDAL
    return crs.toWkt(variant) if crs.isValid() else ""
