"""1994: from 88 bands to 11, then the best 1 to 10 of those."""

from __future__ import annotations

import numpy as np

from ...algorithms.report.drawing.charts import Series, line_chart
from .pages import claims, mean_and_spread, save_figure, table
from .splits import SEEDS, Split

THIRTEEN = {**dict.fromkeys((2, 3, 4, 5, 6, 8, 10, 11, 12, 13, 14, 15), 100), 16: 60}
FIVE = dict.fromkeys((2, 3, 10, 11, 12), 60)
COUNTS = range(1, 11)
PPP, REGULARISED, AVERAGING, NTH, DA = "PPP", "Regularised PPP", "Averaging", "Every 8th band", "DA"


def run() -> dict[str, str]:
    return {
        "1994-thirteen": experiment("1994-thirteen", THIRTEEN),
        "1994-five": experiment("1994-five", FIVE),
    }


def experiment(name: str, counts: dict[int, int]) -> str:
    draws = [reductions(Split.draw(counts, seed).with_bands(88), len(counts)) for seed in SEEDS]
    results = {method: np.array([curves(draw[method]) for draw in draws]) for method in draws[0]}
    cut = {method: result[..., 0] for method, result in results.items()}
    series = [Series(method, COUNTS, curve.mean(axis=0)) for method, curve in cut.items()]
    save_figure(name, line_chart(series, "Features kept", "Test accuracy (%)", markers=True))
    header = ["Reduction", "Best number of features", "There", "With 10", "With 10, no threshold"]
    rows = [
        [
            method,
            COUNTS[best(curve)],
            *map(mean_and_spread, (peak(curve), *results[method][:, -1].T)),
        ]
        for method, curve in cut.items()
    ]
    return f"{table(header, rows)}\n\n{claims(predicted_gains(cut))}"


def reductions(split: Split, n_classes: int) -> dict[str, Split]:
    found = {
        PPP: split.pursued(11, "sample"),
        REGULARISED: split.pursued(11, "auto"),
        AVERAGING: split.reduced(preprocess="average", n_groups=11),
        NTH: split.reduced(preprocess="nth", n_groups=11),
    }
    if n_classes > 11:
        found[DA] = split.reduced(extract="da", n_features=11)
    return found


def curves(split: Split) -> list[list[float]]:
    """For each number of features, the accuracy with the threshold and without."""
    subsets = (split.reduced(extract="select", n_features=count) for count in COUNTS)
    return [[subset.accuracy(threshold=2), subset.accuracy()] for subset in subsets]


def best(curve: np.ndarray) -> int:
    """Where the mean of a (draws, counts) curve is highest."""
    return int(curve.mean(axis=0).argmax())


def peak(curve: np.ndarray) -> np.ndarray:
    return curve[:, best(curve)]


def predicted_gains(cut: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    peaks = {method: peak(curve) for method, curve in cut.items()}
    rivals = [method for method in cut if method not in (PPP, REGULARISED)]
    rival = max(rivals, key=lambda method: peaks[method].mean())
    falls = {method: peaks[method] - curve[:, -1] for method, curve in cut.items()}
    return {
        f"PPP peaks higher than its best rival ({rival})": peaks[PPP] - peaks[rival],
        "The same, for regularised PPP": peaks[REGULARISED] - peaks[rival],
        "PPP falls less after its peak than its rivals do": (
            np.mean([falls[method] for method in rivals], axis=0) - falls[PPP]
        ),
        "Every 8th band keeps more than averaging does": peaks[NTH] - peaks[AVERAGING],
    }
