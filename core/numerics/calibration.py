"""From scores to probabilities that mean what they say."""

from __future__ import annotations

import numpy as np

# The share of labels taken to be arbitrary, so that a few wild errors cannot flatten the rest.
WILD = 0.01
SHARPNESS_RANGE = (1e-5, 10.0)


def softmax(scores: np.ndarray) -> np.ndarray:
    """Probabilities from (pixels, classes) log scores."""
    # numpy reduces a long axis far faster than many short ones.
    odds = np.array(scores.T, order="C")
    odds -= odds.max(axis=0)
    np.exp(np.maximum(odds, -60, out=odds), out=odds)  # denormal numbers are slow
    odds /= odds.sum(axis=0)
    return odds.T


def best_classes(scores: np.ndarray) -> np.ndarray:
    """`scores.argmax(axis=1)` as int16, five times sooner. NaN gives the last class."""
    planes = np.ascontiguousarray(scores.T)
    # The first of the best is the farthest from the end. The product zeroes all the others.
    from_the_end = np.arange(len(planes), dtype=np.int16)[::-1, None]
    return np.int16(len(planes) - 1) - ((planes == planes.max(axis=0)) * from_the_end).max(axis=0)


def brier_losses(scores: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Half the squared error of each pixel's probabilities: 0 if sure and right, 1 if wrong."""
    errors = softmax(scores)
    errors[np.arange(len(labels)), labels] -= 1
    return np.square(errors).sum(axis=1) / 2


def fit_sharpness(
    scores: np.ndarray, labels: np.ndarray, weights: np.ndarray | None = None
) -> float:
    """The factor on held-out scores under which their labels are likeliest.

    This is temperature scaling (Guo et al. 2017). One imagined error keeps the factor finite
    where every held-out pixel is right.
    """
    pixels = np.arange(len(labels))

    def loss(factor: float) -> float:
        probabilities = softmax(scores * factor)
        right = np.log(probabilities[pixels, labels] + WILD / scores.shape[1])
        doubt = np.log(np.maximum(1 - probabilities.max(axis=1), 1e-6).mean())
        return -float(np.average(right, weights=weights) + doubt / len(labels))

    low, high = SHARPNESS_RANGE
    for _ in range(3):  # the loss has plateaus, which mislead a local search
        factors = np.geomspace(low, high, 7)
        best = int(np.argmin([loss(float(factor)) for factor in factors]))
        low, high = factors[max(best - 1, 0)], factors[min(best + 1, 6)]
    return float(factors[best])
