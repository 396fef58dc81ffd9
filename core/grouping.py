"""Groups of adjacent bands."""

import numpy as np


def equal_groups(n_bands: int, n_groups: int) -> tuple[int, ...]:
    """Edges of groups whose sizes differ by one band at most."""
    return tuple(int(edge) for edge in np.arange(n_groups + 1) * n_bands // n_groups)


def membership(edges: tuple[int, ...]) -> np.ndarray:
    """(bands, groups), 1 where a band is in a group."""
    return np.repeat(np.eye(len(edges) - 1), np.diff(edges), axis=0)
