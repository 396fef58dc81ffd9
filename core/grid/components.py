"""Which runs or pieces of an image are joined to each other."""

from __future__ import annotations

import numpy as np

from .. import lazy_scipy as scipy


def components(pairs: np.ndarray, count: int) -> np.ndarray:
    """The connected component of each of `count` nodes, given (2, edges)."""
    graph = scipy.sparse.coo_matrix((np.ones(pairs.shape[1], bool), tuple(pairs)), (count, count))
    return scipy.sparse.csgraph.connected_components(graph, directed=False)[1]
