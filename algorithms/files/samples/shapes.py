"""The geometries of a vector layer, taken apart and laid on a raster's grid."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from qgis.core import (
    QgsAbstractGeometry,
    QgsCoordinateReferenceSystem,
    QgsCoordinateTransform,
    QgsCsException,
    QgsCurve,
    QgsCurvePolygon,
    QgsFeatureRequest,
    QgsGeometry,
    QgsGeometryCollection,
    QgsPoint,
    QgsPointXY,
    QgsRectangle,
    QgsWkbTypes,
)

from ....core.errors import HyperpursuitError
from ....core.grid.runs import Runs
from ....core.grid.scanline import Edges, fill, trace
from ....core.monitor import SILENT, Monitor
from ..raster.grid import Grid, describe_place
from ..raster.mask import ONE_OWNER, Mask
from .label_values import MAX_SAMPLES
from .tables import COORDINATE_FIELDS, is_missing, read_coordinates
from .vector_input import VectorInput

LINE_WKB_HEADER = 9


class Drawn(NamedTuple):
    """A layer in memory: each sample's id, its geometry, and the attributes asked for."""

    layer: VectorInput
    crs: QgsCoordinateReferenceSystem
    ids: list[int]
    geometries: list[QgsGeometry]
    columns: dict[str, list[object]]


class Shapes(NamedTuple):
    """The single points, lines and polygons that samples are made of.

    samples : (shapes,) the index of the sample that each is a part of.
    runs : their pixels, owned by shape. Runs may overlap.
    small : the pixel under each polygon that holds no pixel's centre; not in `runs`.
    """

    samples: np.ndarray
    runs: Runs
    small: Runs


def read_drawn(layer: VectorInput, fields: list[str], grid: Grid, monitor: Monitor) -> Drawn:
    """Read a layer. A table without geometry is placed by its coordinate columns."""
    coordinates, crs = _placing(layer, grid, monitor)
    indices = {name: layer.field_index(name) for name in (*fields, *coordinates)}
    found = Drawn(layer, crs, [], [], {name: [] for name in indices})
    for feature in layer.features(QgsFeatureRequest().setSubsetOfAttributes([*indices.values()])):
        monitor.check()
        found.ids.append(feature.id())
        found.geometries.append(feature.geometry())
        for name, index in indices.items():
            found.columns[name].append(feature.attribute(index))
        if len(found.ids) > MAX_SAMPLES:
            raise HyperpursuitError(
                f"The {layer.role} layer has over {MAX_SAMPLES:,} samples, which is the limit. "
                "Use a selection of them."
            )
    if not found.ids:
        raise HyperpursuitError(
            f"The {layer.role} layer has no samples. Add some, or check its filter and selection."
        )
    return found._replace(geometries=_points(found, *coordinates)) if coordinates else found


def _placing(
    layer: VectorInput, grid: Grid, monitor: Monitor
) -> tuple[tuple[str, ...], QgsCoordinateReferenceSystem]:
    if layer.source.wkbType() != QgsWkbTypes.Type.NoGeometry:
        return (), layer.crs
    for names, code in COORDINATE_FIELDS.items():
        if all(layer.source.fields().lookupField(name) >= 0 for name in names):
            where = code or "the raster's CRS"
            monitor.log(f"{layer.role} is a table: taking {' and '.join(names)} to be in {where}.")
            return names, QgsCoordinateReferenceSystem(code) if code else grid.crs
    raise HyperpursuitError(
        f"The {layer.role} layer is a table without geometry, and its fields "
        f"({', '.join(layer.source.fields().names())}) include no x and y. Add it to QGIS as a "
        "delimited text layer, and choose its coordinate fields and CRS there."
    )


def _points(drawn: Drawn, x_field: str, y_field: str) -> list[QgsGeometry]:
    pairs = zip(drawn.columns[x_field], drawn.columns[y_field])
    # A note under the table fills only one of the two columns.
    cells = [
        cell for pair in pairs for cell in ((None, None) if any(map(is_missing, pair)) else pair)
    ]
    numbers = read_coordinates(cells, drawn.crs.isGeographic(), drawn.layer.role)
    return [
        QgsGeometry() if x is None or y is None else QgsGeometry.fromPointXY(QgsPointXY(x, y))
        for x, y in zip(numbers[::2], numbers[1::2])
    ]


def lay_on_grid(drawn: Drawn, grid: Grid, monitor: Monitor) -> Shapes:
    """Find the pixels of every part of every sample, in whatever CRS they are."""
    parts, indices, paths = [], [], []
    for index, part in _parts_in_crs(drawn, grid.crs, monitor):
        parts.append(part)
        indices.append(index)
        paths.append(_paths(part))
    edges = _edges(paths, grid)
    is_polygon = np.array([isinstance(part, QgsCurvePolygon) for part in parts], bool)
    filled = fill(edges.take(is_polygon[edges.owners]), grid.shape, monitor)
    traced = trace(edges.take(~is_polygon[edges.owners]), grid.shape, monitor)

    inner_points: list[list[np.ndarray]] = [[] for _ in parts]
    for shape in np.flatnonzero(is_polygon & (filled.sizes(len(parts)) == 0)):
        monitor.check()
        inner_points[shape] = _paths(QgsGeometry(parts[shape].clone()).pointOnSurface().constGet())
    small = trace(_edges(inner_points, grid), grid.shape, monitor)
    return Shapes(np.array(indices, int), Runs.joined([filled, traced]), small)


def no_overlap_error(drawn: Drawn, grid: Grid) -> HyperpursuitError:
    role = drawn.layer.role
    boxes = [shape.boundingBox() for shape in drawn.geometries if not shape.isEmpty()]
    if not boxes:
        return HyperpursuitError(f"No sample of the {role} layer has a geometry. Draw some.")
    corners = np.array([[b.xMinimum(), b.yMinimum(), b.xMaximum(), b.yMaximum()] for b in boxes])
    extent = QgsRectangle(*corners.min(axis=0)[:2], *corners.max(axis=0)[2:])
    return HyperpursuitError(
        f"The {role} layer does not overlap any pixel of the raster. The layer covers "
        f"{describe_place(extent, drawn.crs)} and the raster "
        f"{describe_place(grid.extent, grid.crs)}. Check that each has the right CRS."
    )


def _parts_in_crs(
    drawn: Drawn, crs: QgsCoordinateReferenceSystem, monitor: Monitor
) -> Iterator[tuple[int, QgsAbstractGeometry]]:
    # If either CRS is unknown, this leaves coordinates as they are, as QGIS's canvas does.
    transform = QgsCoordinateTransform(drawn.crs, crs, drawn.layer.transform_context)
    for index, geometry in enumerate(drawn.geometries):
        monitor.check()
        for part in [] if geometry.isNull() else _parts(geometry.constGet()):
            straight = part.segmentize()
            try:
                straight.transform(transform)
            except QgsCsException:
                continue  # It has no place in the raster's CRS, and is counted as outside.
            yield index, straight


def _parts(geometry: QgsAbstractGeometry) -> list[QgsAbstractGeometry]:
    if isinstance(geometry, QgsGeometryCollection):
        members = map(geometry.geometryN, range(geometry.numGeometries()))
        return [part for member in members for part in _parts(member)]
    return [] if geometry.isEmpty() else [geometry]


def _paths(part: QgsAbstractGeometry | None) -> list[np.ndarray]:
    """The (vertices, 2) x and y of a point, a straight line, or each closed ring of a polygon."""
    if isinstance(part, QgsPoint):
        return [np.array([[part.x(), part.y()]])]
    if isinstance(part, QgsCurve) and not part.isEmpty():
        values = np.frombuffer(bytes(part.asWkb()), float, offset=LINE_WKB_HEADER)
        return [values.reshape(part.numPoints(), -1)[:, :2]]
    if isinstance(part, QgsCurvePolygon):
        rings = [part.exteriorRing(), *map(part.interiorRing, range(part.numInteriorRings()))]
        return [np.concatenate([path, path[:1]]) for ring in rings for path in _paths(ring)]
    return []


def _edges(paths_by_shape: list[list[np.ndarray]], grid: Grid) -> Edges:
    paths = [path for paths in paths_by_shape for path in paths]
    owners = np.repeat(np.arange(len(paths_by_shape)), np.fromiter(map(len, paths_by_shape), int))
    points = np.concatenate([np.empty((0, 2)), *paths])
    x, y = np.where(np.isfinite(points), points, np.nan).T  # a failed transform leaves infinity
    if not grid.is_georeferenced and (y > 0).sum() > (y < 0).sum():
        y = -y  # Made by a GDAL tool, for which y is the row, and not drawn in QGIS.
    vertices = np.column_stack(grid.positions(x, y))
    return Edges.of_paths(vertices, np.fromiter(map(len, paths), int), owners)


def read_mask(layer: VectorInput, grid: Grid, monitor: Monitor = SILENT) -> Mask:
    drawn = read_drawn(layer, [], grid, monitor)
    runs = lay_on_grid(drawn, grid, monitor).runs
    if not runs:
        raise no_overlap_error(drawn, grid)
    return Mask(runs.owned_by(np.zeros(len(runs), int)).merged(ONE_OWNER))
