"""Sets of pixels as runs along rows, so that cost follows their outline and not their area."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from ..samples import fair_quota
from .windows import Window

NO_OWNER = -1


@dataclass(frozen=True)
class Runs:
    """Runs of pixels in a raster `width` wide. A pixel's number is `row * width + column`.

    starts, ends : (runs,) the first pixel and the one past the last, within one row. They are
        int64, like all that is reckoned from them: on Windows, numpy 1's default has 32 bits.
    owners : (runs,) the shape that each run belongs to.
    """

    starts: np.ndarray
    ends: np.ndarray
    owners: np.ndarray
    width: int

    @classmethod
    def joined(cls, parts: list[Runs]) -> Runs:
        return cls(
            np.concatenate([part.starts for part in parts]),
            np.concatenate([part.ends for part in parts]),
            np.concatenate([part.owners for part in parts]),
            parts[0].width,
        )

    @classmethod
    def filling(cls, window: Window, width: int) -> Runs:
        """Every pixel of a window, with one owner."""
        starts = window._replace(width=1).pixel_numbers(width).ravel()
        return cls(starts, starts + window.width, np.zeros(len(starts), np.int64), width)

    def __len__(self) -> int:
        return len(self.starts)

    @property
    def lengths(self) -> np.ndarray:
        return self.ends - self.starts

    @property
    def n_pixels(self) -> int:
        return int(self.lengths.sum())

    @property
    def bounds(self) -> Window:
        """The smallest window that holds every run."""
        rows, columns = np.divmod(self.starts, self.width)
        top, left = int(rows.min()), int(columns.min())
        right = int((columns + self.lengths).max())
        return Window(top, left, int(rows.max()) + 1 - top, right - left)

    def take(self, chosen: np.ndarray | slice) -> Runs:
        return Runs(self.starts[chosen], self.ends[chosen], self.owners[chosen], self.width)

    def owned_by(self, owners: np.ndarray) -> Runs:
        return replace(self, owners=owners)

    def sizes(self, n_owners: int) -> np.ndarray:
        """The pixels of each owner."""
        return np.bincount(self.owners, self.lengths, n_owners).astype(np.int64)

    def numbered_by_position(self, *tie_breaks: np.ndarray) -> tuple[Runs, np.ndarray]:
        """Number the owners that have pixels by where those lie; also give each one's old number.

        `tie_breaks` are (owners,) arrays that order owners with the same pixels.
        """
        present, owners = np.unique(self.owners, return_inverse=True)
        by_owner = np.lexsort((self.starts, owners))
        first = self.starts[by_owner][np.searchsorted(owners[by_owner], range(len(present)))]
        sums = [np.bincount(owners, weights) for weights in (self.ends, self.lengths)]
        order = np.lexsort((*(values[present] for values in tie_breaks), *sums, first))
        return self.owned_by(np.argsort(order)[owners]), present[order]

    def merged(self, kinds: np.ndarray) -> Runs:
        """Give each pixel once to each kind of owner that covers it; `kinds` is (owners,).

        The run that starts first keeps the shared pixels; then the longer; then the lower owner.
        """
        shift = kinds[self.owners].astype(np.int64) * (self.ends.max(initial=0) + 1)
        order = np.lexsort((self.owners, -self.ends, self.starts + shift))
        runs, shift = self.take(order), shift[order]
        reached = np.maximum.accumulate(np.r_[0, runs.ends + shift])[:-1]
        runs = replace(runs, starts=np.maximum(runs.starts, reached - shift))
        return runs.take(runs.lengths > 0)

    def unshared(self) -> tuple[Runs, int]:
        """The pixels that exactly one run covers, in order, and the number that several cover."""
        edges, where = np.unique(np.r_[self.starts, self.ends], return_inverse=True)
        signs = np.repeat([1, -1], len(self))
        depth = np.cumsum(np.bincount(where, signs))[:-1]
        # Under a single run, the sum of the owners is the owner.
        owners = np.cumsum(np.bincount(where, signs * np.tile(self.owners, 2)))[:-1]
        pieces = Runs(edges[:-1], edges[1:], owners.astype(np.int64), self.width)
        return pieces.take(depth == 1), pieces.take(depth > 1).n_pixels

    def without(self, other: Runs) -> Runs:
        """The pixels that are not in `other`. Neither may overlap itself."""
        kept, _ = Runs.joined([self, other.owned_by(np.full(len(other), NO_OWNER))]).unshared()
        return kept.take(kept.owners != NO_OWNER)

    def paint(self, window: Window, owner_values: np.ndarray) -> np.ndarray:
        """(rows, columns) the owners' values, or NO_OWNER. Runs must be in order and apart."""
        top = window.row * self.width
        runs = self.take(
            slice(*np.searchsorted(self.starts, [top, top + window.height * self.width]))
        )
        rows, columns = np.divmod(runs.starts - top, self.width)
        spans = np.c_[columns, columns + runs.lengths] - window.column
        edges = rows[:, None] * window.width + spans.clip(0, window.width)
        values = np.full(2 * len(runs) + 1, NO_OWNER, np.int32)
        values[1::2] = owner_values[runs.owners]
        lengths = np.diff(np.r_[0, edges.ravel(), window.height * window.width])
        return np.repeat(values, lengths).reshape(window.height, window.width)

    def draw(self, counts: np.ndarray, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        """Draw `counts[owner]` different pixels of each owner, spread evenly over its area.

        Returns the pixels' numbers, ascending, and their owners.
        """
        runs = self.take(np.lexsort((self.starts, self.owners)))
        sizes = runs.sizes(len(counts))
        owners, steps = count_up(counts)
        low, high = ((steps + end) * sizes[owners] // counts[owners] for end in (0, 1))
        ranks = (np.cumsum(sizes) - sizes)[owners] + rng.integers(low, high)
        passed = np.cumsum(runs.lengths)
        in_run = np.searchsorted(passed, ranks, side="right")
        pixels = runs.ends[in_run] - (passed[in_run] - ranks)
        order = np.argsort(pixels)
        return pixels[order], owners[order]


def count_up(counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Every pair (i, step) with step below `counts[i]`.

    >>> [part.tolist() for part in count_up(np.array([2, 0, 1]))]
    [[0, 0, 2], [0, 1, 0]]
    """
    indices = np.repeat(np.arange(len(counts)), counts)
    return indices, np.arange(len(indices)) - (np.cumsum(counts) - counts)[indices]


def fair_shares(sizes: np.ndarray, total: int, rng: np.random.Generator) -> np.ndarray:
    """Split `total` as equally as `sizes` allow: the small give all, and lots settle the rest."""
    if sizes.sum() <= total:
        return sizes
    level = fair_quota(sizes, total)
    shares = np.minimum(sizes, level)
    shares[rng.choice(np.flatnonzero(sizes > level), total - shares.sum(), replace=False)] += 1
    return shares
