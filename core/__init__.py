"""The mathematics of hyperpursuit, in numpy and scipy alone."""

from .errors import HyperpursuitError
from .estimators import Classifier, ProjectionPursuit
from .model import NODATA, TILE, UNCLASSIFIED
from .saved import parse_model
from .windows import tiles

__all__ = [
    "NODATA",
    "TILE",
    "UNCLASSIFIED",
    "Classifier",
    "HyperpursuitError",
    "ProjectionPursuit",
    "parse_model",
    "tiles",
]
