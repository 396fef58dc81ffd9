"""What scikit-learn expects of an estimator's input, kept to without importing it.

Its checks look for its own phrases in messages, so some of those appear here and in `arrays`.
"""

from __future__ import annotations

import sys
import warnings

import numpy as np
from numpy.typing import ArrayLike

from .errors import HyperpursuitError

NAMES_SHOWN = 5


def column_names(table: object) -> np.ndarray | None:
    """Those of a DataFrame, if all are text."""
    names = list(getattr(table, "columns", ()))
    return np.array(names, object) if names and all(isinstance(n, str) for n in names) else None


def check_names(fitted: np.ndarray | None, given: ArrayLike | None) -> None:
    """Refuse other column names than those of the fit, or another order. An array has none."""
    if fitted is None or given is None or np.array_equal(fitted, given):
        return
    wanted, found = set(fitted.tolist()), set(np.asarray(given).tolist())
    differences = {
        "unseen at fit time": found - wanted,
        "seen at fit time, yet now missing": wanted - found,
    }
    details = "".join(
        f"Feature names {kind}:\n" + "".join(f"- {name}\n" for name in sorted(names)[:NAMES_SHOWN])
        for kind, names in differences.items()
        if names
    )
    raise HyperpursuitError(
        "The feature names should match those that were passed during fit.\n"
        + (details or "Feature names must be in the same order as they were in fit.\n")
        + "Give table[estimator.feature_names_in_]."
    )


def flat_labels(labels: ArrayLike | None) -> np.ndarray:
    """Labels that came as one column of a table lose that axis, with a warning."""
    if labels is None:
        raise HyperpursuitError("This requires y to be passed, but the target y is None.")
    values = np.asarray(labels)
    if values.shape[1:] != (1,):
        return values
    message = "A column-vector y was passed when a 1d array was expected. Give y.ravel()."
    warnings.warn(message, _their_class("DataConversionWarning", UserWarning), stacklevel=3)
    return values[:, 0]


def not_fitted(estimator: object) -> Exception:
    """Our error, which is scikit-learn's `NotFittedError` too if that could be caught."""
    kind: type[Exception] = HyperpursuitError
    if (theirs := _their_class("NotFittedError", kind)) is not kind:
        kind = type("NotFittedError", (kind, theirs), {})
    return kind(f"This {type(estimator).__name__} is not fitted; call fit first.")


def _their_class(name: str, otherwise: type) -> type:
    return getattr(sys.modules.get("sklearn.exceptions"), name, otherwise)
