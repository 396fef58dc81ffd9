"""ECHO: extraction and classification of homogeneous objects (Kettig and Landgrebe 1976).

The two tests follow MultiSpec's definitions. Let L_i(X) be the log likelihood of class i, summed
over the pixels of X, and let a cell have c pixels of d features.

- A cell is homogeneous if its pixels' squared Mahalanobis distances to its best class sum to less
  than a quantile of chi-square with c d degrees of freedom.
- Fields X and Y may merge if their loss is at most t c ln(10), for the annexation threshold t:

      loss = max L_i(X) + max L_i(Y) - max (L_i(X) + L_i(Y))

The original grows fields in one scan from the top left. Here all fields grow at once, in a few
rounds, so the result has no direction and depends only on a pixel's surroundings.

A component is one Gaussian: a class, or a subclass.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from .. import lazy_scipy as scipy
from ..options import Options

# Both are our own: the pixels of context that a tile needs on every side, and rounds of merging.
OVERLAP = 32
ROUNDS = 4


class Echo(NamedTuple):
    """For each pixel, (rows, columns): its component, and its own squared distance to it.

    A threshold therefore means the same with ECHO as without: it judges single pixels.
    """

    components: np.ndarray
    distances: np.ndarray


def echo(
    distances: np.ndarray,
    log_weights: np.ndarray,
    valid: np.ndarray,
    n_features: int,
    options: Options,
    tempering: float = 1.0,
) -> Echo:
    """Classify homogeneous fields as a whole, and all other pixels one by one.

    distances : (rows, columns, components) squared Mahalanobis distances.
    log_weights : (components,) ln prior - ln|covariance| / 2, which counts once a pixel.
    valid : (rows, columns). A cell with an invalid pixel joins no field.
    tempering : the factor on log likelihoods in both tests. Below 1, it allows for densities
        that are narrower than new pixels bear out, which would fail too many cells.

    Cells are counted from the first row and column.
    """
    size = options.echo_cell_size
    log_weights = log_weights.astype(distances.dtype)
    components = np.full(valid.shape, -1)
    if min(valid.shape) >= size:
        cells = _classify_cells(distances, log_weights, valid, n_features, options, tempering)
        for pixels in _cell_members(components, size):
            pixels[...] = cells
    flat, winners = distances.reshape(-1, len(log_weights)), components.reshape(-1)
    alone = np.flatnonzero(winners < 0)
    winners[alone] = (flat.take(alone, axis=0) - 2 * log_weights).argmin(axis=1)
    # flat[pixel, winners[pixel]] for every pixel, by its index in the flattened array.
    own = flat.take(np.arange(0, flat.size, len(log_weights)) + winners)
    return Echo(components, own.reshape(valid.shape))


def _cell_members(image: np.ndarray, size: int) -> list[np.ndarray]:
    """A view for each place in a cell, holding that pixel of every whole cell."""
    height, width = (length // size * size for length in image.shape[:2])
    return [
        image[row:height:size, column:width:size] for row in range(size) for column in range(size)
    ]


def _classify_cells(
    distances: np.ndarray,
    log_weights: np.ndarray,
    valid: np.ndarray,
    n_features: int,
    options: Options,
    tempering: float,
) -> np.ndarray:
    """The component of each cell's field, or -1 where the cell is not homogeneous."""
    size, area = options.echo_cell_size, options.echo_cell_size**2
    first, *others = _cell_members(distances, size)
    summed = sum(others, first)
    costs = summed / 2 - area * log_weights
    best = costs.argmin(axis=2)
    cut = scipy.special.chdtri(area * n_features, options.echo_homogeneity / 100) / tempering
    homogeneous = np.take_along_axis(summed, best[..., None], 2)[..., 0] < cut
    homogeneous &= np.all(_cell_members(valid, size), axis=0)
    cells = np.where(homogeneous, best, -1)
    if homogeneous.any():
        fields = _runs_of_one_component(cells)
        bound = options.echo_annexation * area * np.log(10) / tempering
        winners = _annex(fields[homogeneous], costs[homogeneous], _borders(fields), bound)
        cells[homogeneous] = winners
    return cells


def _runs_of_one_component(cells: np.ndarray) -> np.ndarray:
    """Number the patches of touching cells that agree, which merge at no loss. -1 stays -1.

    `ndimage.label` takes only a mask. So the (rows, columns) cells are laid on the even positions
    of a grid twice as fine, and the position between two cells is set if they agree.
    """
    links = np.zeros((2 * cells.shape[0] - 1, 2 * cells.shape[1] - 1), bool)
    links[::2, ::2] = inside = cells >= 0
    links[1::2, ::2] = inside[1:] & (cells[1:] == cells[:-1])
    links[::2, 1::2] = inside[:, 1:] & (cells[:, 1:] == cells[:, :-1])
    return scipy.ndimage.label(links)[0][::2, ::2] - 1


def _borders(fields: np.ndarray) -> np.ndarray:
    """(2, borders): the two fields at every cell edge that parts two fields."""
    borders = []
    for one, other in ((fields[1:], fields[:-1]), (fields[:, 1:], fields[:, :-1])):
        parted = (one != other) & (one >= 0) & (other >= 0)
        borders.append([one[parted], other[parted]])
    return np.hstack(borders)


def _annex(fields: np.ndarray, costs: np.ndarray, borders: np.ndarray, bound: float) -> np.ndarray:
    """Merge fields, and return the component of each cell, (cells,).

    fields : (cells,) the field that each cell starts in.
    costs : (cells, components) negative log likelihoods.
    borders : (2, borders) pairs of touching fields.
    bound : the largest loss that a merger may have.
    """
    totals, sizes = _field_costs(fields, costs.T), np.bincount(fields)
    merged = np.arange(len(sizes))
    for _ in range(ROUNDS):
        borders = _smaller_first(borders, sizes)
        targets = _targets(borders, totals, bound)
        totals, sizes = _field_costs(targets, totals), np.bincount(targets, sizes)
        borders, merged = targets[borders], targets[merged]
    return totals.argmin(axis=0)[merged][fields]


def _field_costs(fields: np.ndarray, costs: np.ndarray) -> np.ndarray:
    """(components, fields) sums of (components, parts) costs, less each field's lowest."""
    totals = np.array([np.bincount(fields, row) for row in costs])
    return (totals - totals.min(axis=0)).astype(np.float32)


def _smaller_first(borders: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """(2, pairs): each pair of touching fields once, as (smaller, larger), sorted by the first."""
    low, high = borders.min(axis=0).astype(np.int64), borders.max(axis=0).astype(np.int64)
    # A pair is packed into the two halves of one integer, so that a plain sort finds the repeats.
    keys = np.where(sizes[low] < sizes[high], low << 32 | high, high << 32 | low)
    keys = np.sort(keys[low != high])
    keys = keys[np.diff(keys, prepend=-1) > 0]
    return np.array([keys >> 32, keys & 0xFFFFFFFF])


def _targets(borders: np.ndarray, totals: np.ndarray, bound: float) -> np.ndarray:
    """The new number of each field, once it has joined its likeliest larger neighbour.

    The loss, -ln of the likelihood ratio, must stay under the bound. A field waits while its
    choice is itself moving, so that none ends up in a field that it was not tested against.
    """
    small, large = borders
    # Each field's lowest total is 0, so the lowest sum of two is their loss.
    losses = (totals.take(small, axis=1) + totals.take(large, axis=1)).min(axis=0)
    # A field's borders are consecutive. Of each such run, keep the first with the least loss.
    starts = np.flatnonzero(np.diff(small, prepend=-1))
    least = np.repeat(np.minimum.reduceat(losses, starts), np.diff(starts, append=len(small)))
    best = np.flatnonzero((losses == least) & (losses <= bound))
    best = best[np.diff(small[best], prepend=-1) > 0]
    own = np.arange(totals.shape[1])
    choices = own.copy()
    choices[small[best]] = large[best]
    choices = np.where(choices[choices] == choices, choices, own)
    numbers = np.cumsum(choices == own) - 1  # the fields that stay, counted without gaps
    return numbers[choices]
