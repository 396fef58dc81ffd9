"""Drawing a stratified random sample from a map that is seen one window at a time.

Each pixel has a key: a random lot over its area. The lowest keys of each stratum are drawn. Only
pixels under a limit are shortlisted on the way, so the map is never held whole.
"""

from __future__ import annotations

import numpy as np

from ..grid.runs import count_up


def allocate(areas: np.ndarray, sizes: np.ndarray, total: int, minimum: int) -> np.ndarray:
    """Share `total` units among strata of `sizes` pixels, in proportion to `areas`.

    Each stratum first gets `minimum`, as far as `total` allows, and none gets more than it has.

    >>> allocate(np.array([90.0, 9.0, 1.0]), np.array([900, 90, 10]), 100, 20).tolist()
    [70, 20, 10]
    """
    counts = np.minimum(sizes, min(minimum, total // len(sizes)))
    for _ in range(min(total, sizes.sum()) - counts.sum()):
        # Sainte-Laguë's rule: the next unit goes to the stratum furthest below its share.
        counts[np.argmax(np.where(counts < sizes, areas / (2 * counts + 1), -1))] += 1
    return counts


def lots(pixels: np.ndarray, seed: int) -> np.ndarray:
    """A uniform random number below 1 for each pixel number, the same in whatever window.

    It is that pixel's output of the SplitMix64 generator (Steele, Lea and Flood 2014), whose
    constants these are. The products are meant to wrap around at 64 bits.
    """
    state = pixels.astype(np.uint64) * np.uint64(0x9E3779B97F4A7C15)
    state += np.random.SeedSequence(seed).generate_state(1, np.uint64)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        state ^= state >> np.uint64(shift)
        state *= np.uint64(factor)
    state ^= state >> np.uint64(31)
    # The top 53 bits, which are as many as a float64 holds.
    return (state >> np.uint64(11)).view(np.int64) * 2.0**-53


def shortlist_limits(counts: np.ndarray, areas: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """(strata,) the key below which a stratum's `counts` pixels are sure to be found.

    A pixel of area a has a key under k with probability k a, so a stratum of area A is expected
    to have k A of them. A stratum of few pixels (`sizes`) is shortlisted whole.
    """
    expected = 2 * counts + 50  # the chance of then finding fewer than `counts` is below 1e-20
    return np.where(sizes > 4 * expected, expected / areas, np.inf)


def winners(strata: np.ndarray, keys: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """Indices into the (pixels,) `strata` and `keys`: the `counts[s]` lowest of each stratum s."""
    order = np.lexsort((keys, strata))
    stratum, rank = count_up(np.bincount(strata))
    return order[rank < counts[stratum]]
