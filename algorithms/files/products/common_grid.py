"""Choosing the grid of a stack, and saying what that does to each of its rasters."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from ....core.errors import HyperpursuitError
from .description import Description
from .place import Place

# Pixels within this ratio count as equally fine, so that a DEM of 29.9 m does not displace 30 m.
SAME_SIZE = 1.05
# Enough to take Sentinel-2's coarsest bands to 3 m. Finer is a mistake, such as degrees for metres.
MOST_REFINEMENT = 20


def choose_grid(parts: Sequence[Description], resolution: float) -> tuple[Description, Place]:
    """The first part whose pixels are about the finest, and its grid at `resolution` metres."""
    _require_comparable(parts)
    candidates = [(part, place) for part in parts for place in part.places]
    # Measured in each other's pixels, since a metre of Web Mercator is not one on the ground.
    first = candidates[0][1]
    sizes = np.array([first.coarseness_of(place) for _, place in candidates])
    leader, grid = candidates[int(np.argmax(sizes <= SAME_SIZE * np.nanmin(sizes)))]
    grid = _north_up(
        replace(grid, crs=grid.crs or next((p.crs for _, p in candidates if p.crs), ""))
    )
    return leader, _at_resolution(grid, resolution) if resolution else grid


def extent_warnings(
    parts: Sequence[Description], leader: Description, grid: Place
) -> Iterator[str]:
    """What is cut off and what is left empty. A part that misses the grid is refused."""
    for part in parts:
        place = part.places[0]
        if part is leader or place == grid:
            continue
        kept, covered = place.share_within(grid), grid.share_within(place)
        if not (kept or covered):
            raise HyperpursuitError(
                f"{part.title} does not overlap {leader.title}, which sets the extent. Check the "
                "CRS of each, and join neighbouring tiles with Build Virtual Raster first."
            )
        if kept < 1:
            yield f"{_percent(1 - kept)} of {part.title} lies outside the extent, and is cut off."
        if covered < 1:
            yield (
                f"{part.title} does not reach {_percent(1 - covered)} of the extent. Its bands "
                "are nodata there, so that ground will not be mapped."
            )


def describe_grid(grid: Place) -> str:
    height, width = grid.pixel_sides
    size = f" of {width:.4g} x {height:.4g}{' m' if grid.crs else ''}"
    return f"{grid.shape[1]:,} x {grid.shape[0]:,} pixels{size if grid.is_georeferenced else ''}"


def _percent(share: float) -> str:
    return f"{share:.0%}" if 0.01 <= share <= 0.99 else f"{share:.2%}"


def _require_comparable(parts: Sequence[Description]) -> None:
    """Where a raster does not say where it is, only one on the very same grid can join it."""
    for part in parts:
        place = part.places[0]
        for other in parts if not (place.is_georeferenced and place.crs) else ():
            theirs = other.places[0]
            same_system = place.is_georeferenced and theirs.is_georeferenced and not theirs.crs
            if not (same_system or replace(theirs, crs=place.crs) == place):
                lack = "CRS" if place.is_georeferenced else "georeferencing"
                raise HyperpursuitError(
                    f"{part.title} has no {lack}, and is not on the grid of {other.title}. "
                    f"Give it its {lack} in QGIS first."
                )


def _north_up(grid: Place) -> Place:
    """netCDF often starts in the south. A rotated grid is kept, to spare its pixels."""
    x, width, shear, y, tilt, height = grid.geotransform
    if not grid.is_georeferenced or shear or tilt or height < 0:
        return grid
    return replace(grid, geotransform=(x, width, 0, y + height * grid.shape[0], 0, -height))


def _at_resolution(grid: Place, metres: float) -> Place:
    """The same corner and extent, to the nearest pixel."""
    if not grid.is_georeferenced:
        raise HyperpursuitError("RESOLUTION needs georeferenced rasters. Leave it at 0.")
    height, width = grid.pixel_sides
    if not min(height, width) / MOST_REFINEMENT <= metres <= height * grid.shape[0]:
        raise HyperpursuitError(
            f"RESOLUTION is {metres:g}, and the finest raster has {describe_grid(grid)}. Give "
            f"metres, from {min(height, width) / MOST_REFINEMENT:.3g} to "
            f"{height * grid.shape[0]:.0f}, or 0."
        )
    down, across = metres / height, metres / width
    (a, b, x), (c, d, y) = (grid.affine @ np.diag([across, down, 1]))[:2].tolist()
    rows, columns = (
        max(math.floor(n / step + 0.5), 1) for n, step in zip(grid.shape, (down, across))
    )
    return Place((rows, columns), (x, a, b, y, c, d), grid.crs)
