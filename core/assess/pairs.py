"""How well each pair of classes can be told apart: by distance, and by held-out pixels."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ..model import Model
from ..numerics.covariance import estimate
from ..options import Options
from ..samples import Samples
from .accuracy import Confusion, ratio
from .separability import Separability, separability


class Pairs(NamedTuple):
    """Each pair's distances, and its held-out confusion, (pairs,): NaN if neither was tested."""

    distances: Separability
    confusion: np.ndarray

    @property
    def hardest_first(self) -> np.ndarray:
        """Indices of the pairs, by falling confusion and then by rising distance."""
        return np.lexsort((self.distances.bhattacharyya, -np.nan_to_num(self.confusion)))


def class_pairs(
    model: Model, samples: Samples, asked: Options, held_out: Confusion | None
) -> Pairs:
    """Measure the training pixels in the model's features.

    Covariances are as asked, not as `auto` chose, since a common one has no covariance term.
    """
    # Only ML has shown that each class's sample covariance can be inverted.
    method = asked.covariance if asked.classifier == "ml" else "auto"
    features = model.transform(samples.spectra)
    distances = separability(estimate(features, samples.labels, method, samples.class_names))
    if held_out is None:
        return Pairs(distances, np.full(len(distances.first), np.nan))
    return Pairs(distances, mutual_confusion(held_out)[distances.first, distances.second])


def mutual_confusion(confusion: Confusion) -> np.ndarray:
    """(classes, classes): the share of one class mapped as the other, averaged over both ways.

        (n_ij / n_j + n_ji / n_i) / 2, where n_ij of class j's n_j pixels were mapped as i

    If only one of the two was tested, its share stands alone. Two classes that are alike score
    about 0.5, however unequal their sizes.
    """
    totals = confusion.reference_totals
    shares, tested = confusion.counts[:-1] / np.maximum(totals, 1), (totals > 0).astype(int)
    return ratio(shares + shares.T, tested + tested[:, None])
