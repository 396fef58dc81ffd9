"""From hundreds of bands to about twenty features."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from .grouping import equal_groups, membership
from .monitor import SILENT, Monitor
from .options import Options
from .projection import Projection
from .samples import Samples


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
    if method == "auto":
        method = "ppp" if n_bands > 30 else "none"
    if method == "none":
        return Preprocessing(method, Projection.linear(np.eye(n_bands)))
    edges = equal_groups(n_bands, min(options.n_groups or 22, n_bands))
    return Preprocessing(method, Projection.linear(membership(edges) / np.diff(edges)), edges)
