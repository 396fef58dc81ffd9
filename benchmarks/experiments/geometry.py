"""1998: the geometry and statistics of many dimensions."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
import scipy.special

from ...algorithms.report.drawing.charts import Series, line_chart
from ...core.classify.gaussian import Gaussians
from ...core.numerics.statistics import class_statistics
from .pages import save_figure, table
from .pines_1998 import FOUR
from .splits import Split, indian_pines
from .synthetic import draw, terms

HEIGHT = 260
POINTS = 20_000
SOYBEAN, WOODS = 11, 14


def run() -> dict[str, str]:
    figures = (hughes, volumes, radii, diagonal, pixels_needed, projections, dominance)
    for figure in figures:
        save_figure(figure.__name__.replace("_", "-"), figure())
    return {"radii": radius_table(), "projections": projection_table()}


def hughes() -> str:
    """Accuracy against number of bands, for three sizes of training set."""
    series = []
    for count in (400, 100, 45):
        sizes = [size for size in (2, 5, 10, 15, 20, 30, 40, 60, 90, 140, 200) if size < count]
        curves = [with_random_bands(count, sizes, seed) for seed in range(10)]
        series.append(Series(f"{count} training pixels a class", sizes, np.mean(curves, axis=0)))
    return line_chart(series, "Bands used", "Test accuracy (%)", markers=True, height=HEIGHT)


def with_random_bands(count: int, sizes: list[int], seed: int) -> list[float]:
    split = Split.draw(dict.fromkeys(FOUR, count), seed)
    order = np.random.default_rng(seed).permutation(split.image.shape[2])
    return [replace(split, image=split.image[..., order[:size]]).accuracy() for size in sizes]


def volumes() -> str:
    sizes = np.arange(1, 21)
    sphere = np.pi ** (sizes / 2) / (sizes * 2.0 ** (sizes - 1) * scipy.special.gamma(sizes / 2))
    thicknesses = np.resize([0.05, 0.15], len(sizes))
    shares = {
        "Corners of a cube": 1 - sphere,
        "Outer fifth of a sphere's radius": 1 - 0.8**sizes,
        "Outer 5% and 15% of an ellipsoid's axes, in turn": 1 - np.cumprod(1 - thicknesses),
    }
    series = [Series(name, sizes, 100 * share) for name, share in shares.items()]
    return line_chart(series, "Dimensions", "Share of the volume (%)", markers=True, height=HEIGHT)


def diagonal() -> str:
    sizes = np.arange(1, 201)
    angles = Series("", sizes, np.degrees(np.arccos(sizes**-0.5)))
    return line_chart([angles], "Dimensions", "Angle to an axis (°)", (0, 100), height=HEIGHT)


def distances_from_centre() -> dict[tuple[str, int], np.ndarray]:
    rng = np.random.default_rng(0)
    found = {}
    for size in (1, 10, 220):
        found["Normal", size] = np.linalg.norm(rng.normal(size=(POINTS, size)), axis=1)
        found["Uniform", size] = np.linalg.norm(rng.uniform(-1, 1, (POINTS, size)), axis=1)
    return found


def radii() -> str:
    series = [
        density(f"{size} dimension{'s' * (size > 1)}", values, np.arange(0, 18.1, 0.2))
        for (kind, size), values in distances_from_centre().items()
        if kind == "Normal"
    ]
    return line_chart(series, "Distance from the class mean", "Density", height=HEIGHT)


def radius_table() -> str:
    rows = [
        [*key, *(f"{v.mean():.2f} ± {v.std():.2f}" for v in (values, values**2))]
        for key, values in sorted(distances_from_centre().items())
    ]
    return table(["Data", "Dimensions", "Distance", "Squared distance"], rows)


def pixels_needed() -> str:
    sizes = (2, 5, 10, 15, 20, 25, 30)
    series = [
        Series(name, sizes, [enough_pixels(size, pooled) for size in sizes])
        for name, pooled in (("Quadratic (own covariances)", False), ("Linear (pooled)", True))
    ]
    return line_chart(series, "Dimensions", "Pixels needed a class", markers=True, height=HEIGHT)


def enough_pixels(size: int, pooled: bool) -> float:
    """The class size at which the error is, on average, 3 points above the least possible."""
    rng, mean = np.random.default_rng(size), 2.56 * np.eye(size)[0]
    test, truth = draw(rng, 2000, mean, np.ones(size))
    least = np.mean((test[:, 0] > mean[0] / 2) != truth)

    def error(count: int) -> float:
        found = class_statistics(*draw(rng, count, mean, np.ones(size)))
        covariances = found.pooled[None] if pooled else found.covariances
        scores = Gaussians(found.means, covariances, np.ones(2)).scores(test)
        return np.mean(scores.argmax(axis=1) != truth)

    count = size + 2
    while np.mean([error(count) for _ in range(20)]) > least + 0.03:
        count = int(count * 1.08) + 1
    return count


def projected(points: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """The points along a random direction, standardised."""
    values = points @ rng.normal(size=points.shape[1])
    return (values - values.mean()) / values.std()


def projections() -> str:
    rng, edges = np.random.default_rng(0), np.linspace(-4, 4, 41)
    series = [
        density(f"From {size}", projected(rng.random((POINTS, size)), rng), edges)
        for size in (1, 10, 100)
    ]
    normal = Series("Normal", edges, np.exp(-(edges**2) / 2) / np.sqrt(2 * np.pi), "#555555", True)
    return line_chart([*series, normal], "Value along a random direction", "Density", height=HEIGHT)


def projection_table() -> str:
    """How normal random projections look, by the median Kolmogorov distance over directions."""
    rng = np.random.default_rng(0)
    image, truth = indian_pines()
    image = np.roll(image, -50, axis=2)  # start in the near infrared; band 1 is mostly noise
    standard = (image - image.mean(axis=(0, 1))) / image.std(axis=(0, 1))
    uniform = rng.random((2500, 200))
    two_classes = uniform.copy()
    two_classes[::2, 0] += 2
    clouds = {
        "One uniform class": uniform,
        "Two uniform classes, apart in the first band only": two_classes,
        "Indian Pines: soybean (minimum tillage)": standard[truth == SOYBEAN],
        "Indian Pines: that and woods": standard[np.isin(truth, (SOYBEAN, WOODS))],
    }
    rows = []
    for name, cloud in clouds.items():
        views = (cloud[:, :: 200 // size] for size in (1, 10, 100))
        gaps = [np.median([gap_to_normal(projected(v, rng)) for _ in range(99)]) for v in views]
        rows.append([name, *(f"{gap:.3f}" for gap in gaps)])
    return table(
        ["Distance from a normal distribution", "From 1 band", "From 10", "From 100"], rows
    )


def gap_to_normal(values: np.ndarray) -> float:
    expected = scipy.special.ndtr(np.sort(values))
    return np.abs(expected - (np.arange(len(values)) + 0.5) / len(values)).max()


def dominance() -> str:
    """The covariance term's share of the distance, in the two limiting cases."""
    sizes = np.arange(5, 201, 5)
    few = np.arange(200) < 5
    cases = {
        "Means differ in 5 bands, variances in all": (1.0 * few, np.full(200, 2.0)),
        "Variances differ in 5 bands, means in all": (np.full(200, 0.3), np.where(few, 4.0, 1)),
    }
    series = []
    for name, (mean, variances) in cases.items():
        parts = np.array([terms(mean[:size], variances[:size]) for size in sizes])
        series.append(Series(name, sizes, 100 * parts[:, 1] / parts.sum(axis=1)))
    return line_chart(series, "Dimensions", "Covariance term's share (%)", (0, 100), height=HEIGHT)


def density(name: str, values: np.ndarray, edges: np.ndarray) -> Series:
    return Series(name, (edges[1:] + edges[:-1]) / 2, np.histogram(values, edges, density=True)[0])
