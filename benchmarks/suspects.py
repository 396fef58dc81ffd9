"""How many planted errors `checktraining` finds on Indian Pines, and how many false alarms.

Run it with `scripts/qgis-python -m hyperpursuit.benchmarks.suspects`.
"""

from __future__ import annotations

from pathlib import Path

import numpy as np
from osgeo import gdal_array

from ..algorithms.files.gdal_calls import gdal_errors
from ..core.assess.suspects import check_samples
from ..core.samples import Samples

SAMPLE = Path(__file__).parent.parent / "sample"
SEEDS = range(100, 130)
# In June the corn and soybean fields were nearly bare, and these others green.
BARE, GREEN = (2, 3, 4, 10, 11, 12), (5, 6, 8, 13, 14)
N_ERRORS = 3
# A plot's side in pixels, and the most plots that a class gets.
LAYOUTS = ((1, 30), (2, 8), (3, 5), (3, 10), (3, 1000), (5, 6))


def draw_plots(truth: np.ndarray, side: int, most: int, rng: np.random.Generator) -> np.ndarray:
    """Corners (plots, 2) of squares that lie within one class and do not touch."""
    squares = np.lib.stride_tricks.sliding_window_view(truth, (side, side))
    lowest, highest = squares.min(axis=(2, 3)), squares.max(axis=(2, 3))
    corners = np.argwhere((lowest == highest) & (lowest > 0))
    corners = rng.permutation(corners[(corners % (side + 1) == rng.integers(side + 1)).all(axis=1)])
    classes = truth[tuple(corners.T)]
    return np.vstack([corners[classes == value][:most] for value in np.unique(classes)])


def mislabel(classes: np.ndarray, alike: bool, rng: np.random.Generator) -> np.ndarray:
    """Call three bare plots green or the reverse; with `alike`, all by the same mistake."""
    common = np.flatnonzero(np.bincount(classes) > N_ERRORS)
    given = classes.copy()
    for error in range(N_ERRORS):
        if error == 0 or not alike:
            pair = [rng.choice(np.intersect1d(kind, common)) for kind in (BARE, GREEN)]
            true, wrong = rng.permutation(pair)
        given[rng.choice(np.flatnonzero((classes == true) & (given == true)))] = wrong
    return given


def trial(
    scene: np.ndarray, truth: np.ndarray, side: int, most: int, alike: bool, seed: int
) -> tuple[int, float]:
    """The errors found, and the share of the other plots that were flagged."""
    rng = np.random.default_rng(seed)
    corners = draw_plots(truth, side, most, rng)
    classes = truth[tuple(corners.T)]
    given = mislabel(classes, alike, rng)
    positions = (corners[:, None] + np.argwhere(np.ones((side, side)))).reshape(-1, 2)
    ids = np.arange(len(corners)).repeat(side**2)
    values, labels = np.unique(given[ids], return_inverse=True)
    spectra = scene[tuple(positions.T)].astype(float)
    samples = Samples(spectra, labels, tuple(map(str, values)), ids, ids, positions)
    suspect = check_samples(samples).suspect
    return int(suspect[given != classes].sum()), float(suspect[given == classes].mean())


def load() -> tuple[np.ndarray, np.ndarray]:
    """Indian Pines as (rows, columns, bands), and its classes."""
    with gdal_errors("Cannot read the sample scene", "Restore the sample folder."):
        scene, truth = (gdal_array.LoadFile(str(SAMPLE / f"{n}.tif")) for n in ("scene", "truth"))
    return scene.transpose(1, 2, 0), truth


def main() -> None:
    scene, truth = load()
    print("| Plot, in pixels | Most plots a class | Errors | Found | Others flagged | At worst |")
    print("| --- " * 6 + "|")
    for alike in (False, True):
        for side, most in LAYOUTS:
            found, flagged = np.transpose(
                [trial(scene, truth, side, most, alike, s) for s in SEEDS]
            )
            print(
                f"| {side} x {side} | {most} | {'alike' if alike else 'unrelated'} "
                f"| {found.sum():.0f} of {N_ERRORS * len(SEEDS)} "
                f"| {flagged.mean():.1%} | {flagged.max():.1%} |"
            )


if __name__ == "__main__":
    main()
