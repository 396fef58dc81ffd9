"""From pixels back to a sample's geometry."""

from __future__ import annotations

import numpy as np
from qgis.core import QgsGeometry, QgsPointXY, QgsRectangle, QgsWkbTypes

from ..raster.grid import Grid

POINT, LINE, POLYGON = (
    QgsWkbTypes.GeometryType.PointGeometry,
    QgsWkbTypes.GeometryType.LineGeometry,
    QgsWkbTypes.GeometryType.PolygonGeometry,
)
ONE_PIXEL = np.ones((1, 1), bool)


def single_kind(wkb_type: int) -> int:
    """The plain type of a layer's kind of geometry. Points, if it has no one kind."""
    kinds = {LINE: QgsWkbTypes.Type.LineString, POLYGON: QgsWkbTypes.Type.Polygon}
    return kinds.get(QgsWkbTypes.geometryType(wkb_type), QgsWkbTypes.Type.Point)


def outline(pixels: np.ndarray, corner: tuple[int, int], grid: Grid, kind: int) -> QgsGeometry:
    """A geometry, in the grid's CRS, that labels just the true ones of (rows, columns) pixels.

    `corner` is the row and column of the first. A point or a line can label only that one.
    """
    if kind == POINT:
        shape = QgsGeometry.fromPointXY(QgsPointXY(0.5, 0.5))
    elif kind == LINE:
        shape = QgsGeometry.fromPolylineXY([QgsPointXY(0.25, 0.5), QgsPointXY(0.75, 0.5)])
    else:
        rows, columns = np.nonzero(np.diff(pixels, axis=1, prepend=False, append=False))
        runs = np.column_stack([columns[::2], rows[::2], columns[1::2], rows[::2] + 1]).tolist()
        boxes = [QgsGeometry.fromRect(QgsRectangle(*run)) for run in runs]
        shape = QgsGeometry.unaryUnion(boxes).simplify(0)
    shape.translate(corner[1], corner[0])
    shape.transform(grid.to_map)
    return shape
