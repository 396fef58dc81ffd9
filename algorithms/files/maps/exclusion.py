"""EXCLUDE: a raster, such as a cloud mask, that takes ground out of an image."""

from __future__ import annotations

import numpy as np
from qgis.core import QgsCoordinateTransform, QgsCoordinateTransformContext, QgsCsException

from ....core.errors import HyperpursuitError
from ....core.grid.windows import Window
from ..raster.grid import Grid, describe_place
from ..raster.raster_input import RasterInput
from .class_map import ClassMap
from .reference_raster import ReferenceRaster


class Exclusion(ClassMap):
    """Any raster of one band as a map of two classes: 0, and 1 for every other value."""

    def __init__(
        self, role: str, layer: RasterInput, image: Grid, context: QgsCoordinateTransformContext
    ) -> None:
        self._role = role  # the parameter's name, for messages
        super().__init__(layer)
        if not _overlaps(self.grid, image, context):
            raise HyperpursuitError(
                f"{role} does not overlap the image. {self.name} covers "
                f"{describe_place(self.grid.extent, self.grid.crs)} and the image "
                f"{describe_place(image.extent, image.crs)}. Check that it is this image's mask, "
                "and that each has the right CRS."
            )
        self._on_image = ReferenceRaster(self, image, context)

    def hides(self, window: Window) -> np.ndarray:
        """(rows, columns) of the image. Nothing is hidden where the mask has no data."""
        values, codes = self._on_image(window)
        return np.asarray(np.append(values != 0, False)[codes])

    def stored(self, window: Window) -> tuple[np.ndarray, np.ndarray]:
        pixels, valid = super().stored(window)
        return (pixels != 0).astype(pixels.dtype), valid

    def _refusal(self, reason: str) -> HyperpursuitError:
        return HyperpursuitError(
            f"{self._role} takes a raster of one band, and {self.name} is not one: {reason}. "
            "Make the mask with the Raster Calculator."
        )


def _overlaps(own: Grid, image: Grid, context: QgsCoordinateTransformContext) -> bool:
    if not (own.is_georeferenced and image.is_georeferenced):
        return own.shape == image.shape
    transform = QgsCoordinateTransform(image.crs, own.crs, context)
    try:
        return not transform.transformBoundingBox(image.extent).intersect(own.extent).isEmpty()
    except QgsCsException:
        return False
