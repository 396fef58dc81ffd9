"""Small patches found in strips, against labelling the whole map at once."""

import numpy as np
import pytest
from scipy import ndimage

from hyperpursuit.core.spatial.patches import SmallPatches

NODATA = 3


def small_patches(codes, least):
    """Each one's pixels, and whether it has a neighbour."""
    for value in range(NODATA):
        labels, count = ndimage.label(codes == value)
        for patch in (labels == label for label in range(1, count + 1)):
            if patch.sum() < least:
                yield patch, (codes[ndimage.binary_dilation(patch) & ~patch] != NODATA).any()


@pytest.mark.parametrize("seed", range(12))
def test_strips_give_the_patches_of_the_whole_map(seed):
    random = np.random.default_rng(seed)
    shape, least = random.integers(1, 20, 2), random.integers(2, 12)
    codes = random.choice(4, shape, p=[0.45, 0.1, 0.1, 0.35]).astype(np.uint16)
    strips = np.array_split(codes, random.integers(1, len(codes) + 1))
    found, expected = SmallPatches(strips, NODATA, least), list(small_patches(codes, least))
    mergeable = [patch for patch, has_neighbour in expected if has_neighbour]
    assert (found.n_mergeable, found.n_islands) == (len(mergeable), len(expected) - len(mergeable))

    merged = np.concatenate(list(found.merged(strips)))
    assert not ((merged != codes) & ~np.any(mergeable, axis=0)).any()
    assert not mergeable or len(list(small_patches(merged, least))) < len(expected)


def test_a_patch_joins_its_largest_neighbour():
    codes = np.array([[0, 0, 0, 1, 2, 2, 3, 1]])
    (merged,) = SmallPatches([codes], NODATA, 2).merged([codes])
    assert merged.tolist() == [[0, 0, 0, 0, 2, 2, 3, 1]]
