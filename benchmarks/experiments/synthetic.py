"""1998: two normal classes in 1 to 10 dimensions."""

from __future__ import annotations

import numpy as np

from ...algorithms.report.drawing.charts import Series, line_chart
from ...core import Classifier
from ...core.assess.separability import separability
from ...core.numerics.statistics import ClassStatistics
from .pages import claims, mean_and_spread, save_figure, table
from .splits import AS_PUBLISHED, SEEDS

# The first class is standard normal. These are the second's mean and variances.
MEAN = np.array([1.5, 1, 0.5, 0, 0, 0, 0, 0, 0, 0])
WIDE = np.array([1.5, 1.9, 3, 3, 3, 3, 3, 3, 3, 3])
NARROW = np.array([2.5, 2, 1, 1, 1, 1, 1, 1, 1, 1])
SIZES = range(1, 11)
CLASSIFIERS = {"ML": "ml", "Zero-mean ML": "zero_mean_ml", "Minimum distance": "min_distance"}


def run() -> dict[str, str]:
    wide, narrow = accuracies(WIDE), accuracies(NARROW)
    rows = [
        summary("Covariances dominate", "synthetic-covariances", WIDE, wide),
        summary("Means dominate", "synthetic-means", NARROW, narrow),
    ]
    header = ["In 10 dimensions", *CLASSIFIERS, "Mean term", "Covariance term", "Their ratio"]
    gains = {
        "Where covariances dominate, zero-mean ML beats minimum distance": wide[1] - wide[2],
        "Where means dominate, minimum distance beats zero-mean ML": narrow[2] - narrow[1],
        "ML beats both, where covariances dominate": wide[0] - wide[1:].max(axis=0),
        "ML beats both, where means dominate": narrow[0] - narrow[1:].max(axis=0),
    }
    verdicts = claims({claim: gain[-1] for claim, gain in gains.items()})
    return {"synthetic": f"{table(header, rows)}\n\n{verdicts}"}


def terms(mean: np.ndarray, variances: np.ndarray) -> tuple[float, float]:
    """The mean and covariance terms of the distance from a standard normal class."""
    covariances = np.array([np.eye(len(mean)), np.diag(variances)])
    found = separability(ClassStatistics(np.array([0 * mean, mean]), covariances, np.ones(2)))
    return found.mean_term[0], found.covariance_term[0]


def draw(
    rng: np.random.Generator, count: int, mean: np.ndarray, variances: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Points and labels: so many of a standard normal class, and of the class described."""
    first, second = rng.normal(size=(2, count, len(mean)))
    return np.vstack([first, mean + second * np.sqrt(variances)]), np.repeat([0, 1], count)


def accuracies(variances: np.ndarray) -> np.ndarray:
    """Percentages, (classifiers, sizes, draws)."""
    results = np.empty((len(CLASSIFIERS), len(SIZES), len(SEEDS)))
    for seed in SEEDS:
        rng = np.random.default_rng(seed)
        (train, labels), (test, truth) = (draw(rng, n, MEAN, variances) for n in (500, 10_000))
        for row, name in enumerate(CLASSIFIERS.values()):
            for size in SIZES:
                fitted = Classifier(classifier=name, **AS_PUBLISHED).fit(train[:, :size], labels)
                results[row, size - 1, seed] = 100 * fitted.score(test[:, :size], truth)
    return results


def summary(title: str, name: str, variances: np.ndarray, results: np.ndarray) -> list[str]:
    """Draw one experiment's figures, and give its row of the table."""
    curves = [Series(key, SIZES, rows.mean(axis=1)) for key, rows in zip(CLASSIFIERS, results)]
    chart = line_chart(curves, "Dimensions", "Test accuracy (%)", (50, 100), True, height=260)
    save_figure(name, chart)
    means, covariances = np.array([terms(MEAN[:size], variances[:size]) for size in SIZES]).T
    parts = {"Sum": means + covariances, "Covariance term": covariances, "Mean term": means}
    curves = [Series(key, SIZES, values) for key, values in parts.items()]
    chart = line_chart(curves, "Dimensions", "Bhattacharyya distance", (0, 1), True, height=260)
    save_figure(f"{name}-terms", chart)
    last = (means[-1], covariances[-1], means[-1] / covariances[-1])
    return [title, *map(mean_and_spread, results[:, -1]), *(f"{value:.2f}" for value in last)]
