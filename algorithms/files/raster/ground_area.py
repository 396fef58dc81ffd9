"""The area of a raster's pixels on the ground."""

from __future__ import annotations

import numpy as np
from qgis.core import (
    QgsCoordinateTransformContext,
    QgsCsException,
    QgsDistanceArea,
    QgsPointXY,
    QgsUnitTypes,
)

from ....core.grid.lattice import Lattice, nodes
from ....core.grid.windows import Window
from .grid import Grid

SQUARE_METRES_IN_HECTARE = 10_000
# Up to this distortion a 30 m pixel counts as 0.09 ha, as in every other tool.
TOLERATED_DISTORTION = 0.02
ROW_STEPS, COLUMN_STEPS = 256, 16
CORNERS = (np.array([0, 0, 1, 1]), np.array([0, 1, 1, 0]))


class PixelAreas:
    """Hectares for each pixel; or 1 for each, and not `known`, if the grid has no unit of length.

    They are `on_ellipsoid` in a geographic CRS, and in a projection that distorts areas.
    """

    def __init__(self, grid: Grid) -> None:
        crs, metres = grid.crs, QgsUnitTypes.DistanceUnit.DistanceMeters
        has_unit = crs.isValid() and crs.mapUnits() != QgsUnitTypes.DistanceUnit.DistanceUnknownUnit
        self.known: bool = has_unit and grid.is_georeferenced
        self._nominal, self._lattice = 1.0, None
        if not self.known:
            return
        unit = QgsUnitTypes.fromUnitToUnitFactor(crs.mapUnits(), metres)
        self._nominal = abs(grid.to_map.determinant()) * unit**2 / SQUARE_METRES_IN_HECTARE
        distortion = abs(_measured(grid, 4, 4).values / self._nominal - 1)
        measurable = np.isfinite(distortion).any()
        if measurable and (crs.isGeographic() or np.nanmax(distortion) > TOLERATED_DISTORTION):
            rows, columns, areas = _measured(grid, ROW_STEPS, COLUMN_STEPS)
            self._lattice = Lattice(rows, columns, np.nan_to_num(areas, nan=np.nanmedian(areas)))

    @property
    def on_ellipsoid(self) -> bool:
        return self._lattice is not None

    def over(self, window: Window) -> np.ndarray | float:
        """(rows, columns) areas, or the one area that all pixels have."""
        return self._nominal if self._lattice is None else self._lattice.over(window)


def _measured(grid: Grid, row_steps: int, column_steps: int) -> Lattice:
    """Hectares on the CRS's ellipsoid for a lattice of pixels. NaN for those off the globe."""
    ruler = QgsDistanceArea()
    ruler.setSourceCrs(grid.crs, QgsCoordinateTransformContext())
    has_ellipsoid = ruler.setEllipsoid(grid.crs.ellipsoidAcronym()) and ruler.willUseEllipsoid()

    def hectares(row: float, column: float) -> float:
        x, y = grid.coordinates(row + CORNERS[0], column + CORNERS[1])
        try:
            area = ruler.measurePolygon(list(map(QgsPointXY, x, y)))
        except QgsCsException:
            return np.nan
        return area / SQUARE_METRES_IN_HECTARE if has_ellipsoid and area > 0 else np.nan

    rows, columns = nodes(0, grid.shape[0], row_steps), nodes(0, grid.shape[1], column_steps)
    return Lattice(rows, columns, np.array([[hectares(r, c) for c in columns] for r in rows]))
