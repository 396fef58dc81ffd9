"""From hundreds of bands to about twenty features."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ..monitor import SILENT, Monitor
from ..numerics.geometry import ROUNDING, leading_axes
from ..numerics.projection import Projection
from ..numerics.statistics import class_statistics
from ..options import Options
from ..samples import Samples
from .grouping import equal_groups, membership
from .pursuit_fit import fit_pursuit

# With no more bands than this there is nothing to reduce.
FEW_BANDS = 30
# What the 1998 paper reduces 200 bands to.
USUAL_GROUPS = 22


class Preprocessing(NamedTuple):
    """A fitted first step. `edges` bound its groups of bands, if it has any."""

    method: str
    projection: Projection
    edges: tuple[int, ...] = ()
    reasons: tuple[str, ...] = ()


def preprocess(samples: Samples, options: Options, monitor: Monitor = SILENT) -> Preprocessing:
    """Fit the step that `options.preprocess` names."""
    n_bands = samples.spectra.shape[1]
    method = options.preprocess
    if method == "auto" and n_bands <= FEW_BANDS and not 0 < options.n_groups < n_bands:
        reason = f"No preprocessing: {n_bands} bands are few enough to use as they are."
        return Preprocessing("none", Projection.linear(np.eye(n_bands)), (), (reason,))
    if method == "none":
        return Preprocessing(method, Projection.linear(np.eye(n_bands)))
    if method in ("auto", "ppp"):
        found = _pursuit(samples, options, monitor)
    else:
        count = min(options.n_groups or USUAL_GROUPS, n_bands)
        found = _components(samples, count) if method == "pca" else _groups(method, n_bands, count)
    if options.n_groups > (count := found.projection.n_outputs):
        note = f"N_GROUPS is {options.n_groups}, but these bands give only {count} features."
        return found._replace(reasons=(*found.reasons, note))
    return found


def _pursuit(samples: Samples, options: Options, monitor: Monitor) -> Preprocessing:
    projection, edges, how = fit_pursuit(samples, options, monitor)
    groups = "equal groups" if options.n_groups else "groups, split and merged on held-out pixels"
    reason = (
        f"Projection pursuit reduces {projection.n_inputs} bands to {projection.n_outputs} "
        f"{groups}. It weighs their bands {how}."
    )
    return Preprocessing("ppp", projection, edges, (reason,))


def _groups(method: str, n_bands: int, count: int) -> Preprocessing:
    """The average of each of `count` equal groups, or its middle band."""
    edges = equal_groups(n_bands, count)
    if method == "average":
        matrix = membership(edges) / np.diff(edges)
    else:
        matrix = np.eye(n_bands)[:, edges[:-1] + (np.diff(edges) - 1) // 2]
    return Preprocessing(method, Projection.linear(matrix), edges)


def _components(samples: Samples, count: int) -> Preprocessing:
    """Principal components of the training pixels, as far as they vary."""
    whole = class_statistics(samples.spectra, np.zeros(len(samples), int))
    axes, variances = leading_axes(whole.covariances[0])
    rank = max(int(np.count_nonzero(variances > ROUNDING * variances[0])), 1)
    matrix = axes.matrix[:, : min(count, rank)]
    return Preprocessing("pca", Projection(matrix, -whole.means[0] @ matrix))
