"""1998: feature extraction from 200 bands, with and without projection pursuit."""

from __future__ import annotations

from typing import Any

import numpy as np

from ...algorithms.report.drawing.charts import bars
from ...algorithms.report.drawing.svg import PALETTE
from .pages import claims, mean_and_spread, save_figure, table
from .splits import SEEDS, Split

EIGHT = {**dict.fromkeys((2, 3, 5, 8, 10, 11), 224), 12: 223, 14: 223}
FOUR = {2: 45, 3: 44, 10: 45, 11: 45}
CLASSIFIERS: dict[str, dict[str, Any]] = {
    "ML": {},
    "ML 2%": {"threshold": 2},
    "ECHO": {"spatial": "echo"},
    "ECHO 2%": {"spatial": "echo", "threshold": 2},
}
# Methods that came after the papers or from MultiSpec, each tried on 22 band averages.
OTHERS: list[dict[str, Any]] = [
    {},
    {"extract": "da"},
    {"extract": "dbfe"},
    {"extract": "nwfe"},
    {"extract": "select"},
    {"covariance": "sample"},
    {"covariance": "pooled"},
    {"covariance": "looc"},
    {"subclasses": True},
    {"enhance": True},
]


def run() -> dict[str, str]:
    return {
        "1998-eight": experiment("1998-eight", EIGHT),
        "1998-four": experiment("1998-four", FOUR),
        "others": other_methods(),
    }


def experiment(name: str, counts: dict[int, int]) -> str:
    draws = [extractions(Split.draw(counts, seed), min(counts.values())) for seed in SEEDS]
    results = {
        method: np.array([[d[method].accuracy(**c) for d in draws] for c in CLASSIFIERS.values()])
        for method in draws[0]
    }
    save_figure(name, chart(results))
    rows = [[method, *map(mean_and_spread, result)] for method, result in results.items()]
    return f"{table(['Features', *CLASSIFIERS], rows)}\n\n{claims(predicted_gains(results))}"


def extractions(split: Split, smallest_class: int) -> dict[str, Split]:
    """DB needs class covariances in all bands, so it runs only if those can be inverted."""
    pursued, regularised = split.pursued(22, "sample"), split.pursued(22, "auto")
    found = {
        "DA": split.reduced(extract="da"),
        "PPDA": pursued.reduced(extract="da"),
        "Regularised PPDA": regularised.reduced(extract="da"),
        "Averaging, DA": split.reduced(preprocess="average", n_groups=22, extract="da"),
    }
    if smallest_class > split.image.shape[2]:
        found["DB"] = split.reduced(extract="dbfe", n_features=22)
        found["PPDB"] = pursued.reduced(extract="dbfe", n_features=11)
        found["Regularised PPDB"] = regularised.reduced(extract="dbfe", n_features=11)
    return found


def chart(results: dict[str, np.ndarray]) -> str:
    """A bar for each method, with ML and then with ECHO."""
    shown = [(method, row) for row in (0, 2) for method in results]
    draws = np.array([results[method][row] for method, row in shown])
    return bars(
        [f"{method}, {list(CLASSIFIERS)[row]}" for method, row in shown],
        draws.mean(axis=1),
        "Test accuracy (%)",
        colours=[PALETTE[row] for _, row in shown],
        errors=draws.std(axis=1, ddof=1),
        texts=[f"{mean:.1f}" for mean in draws.mean(axis=1)],
    )


def predicted_gains(results: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    pairs = [
        ("PPDA", "DA"),
        ("PPDB", "DB"),
        ("PPDA", "Averaging, DA"),
        ("Regularised PPDA", "Averaging, DA"),
    ]
    gains = {
        f'"{better}" beats "{worse}", with ML': results[better][0] - results[worse][0]
        for better, worse in pairs
        if better in results
    }
    return {**gains, "ECHO beats ML, with PPDA": results["PPDA"][2] - results["PPDA"][0]}


def other_methods() -> str:
    splits = [
        [Split.draw(counts, seed).reduced(preprocess="average", n_groups=22) for seed in SEEDS]
        for counts in (EIGHT, FOUR)
    ]
    rows = []
    for options in OTHERS:
        setting = " ".join(
            f"`{key.upper()}={str(value).lower()}`" for key, value in options.items()
        )
        options = {"covariance": "auto", **options}
        results = np.array([[split.accuracy(**options) for split in draws] for draws in splits])
        rows.append([setting or "None", *map(mean_and_spread, results)])
    return table(["Change", "8 classes, 1,790 pixels", "4 classes, 179 pixels"], rows)
