"""The mathematics of hyperpursuit, in numpy and scipy alone."""

from .errors import HyperpursuitError
from .estimators import Classifier, ProjectionPursuit

__all__ = ["Classifier", "HyperpursuitError", "ProjectionPursuit"]
