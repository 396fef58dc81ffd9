"""The mathematics of hyperpursuit, in numpy and scipy alone.

Imports run down this list, and the names below are the public ones.

    estimators, arrays, conventions           Python's interface
    reuse/                                    the model file, and whether it fits another image
    fit/                                      from samples to a model
    assess/                                   accuracy, areas, suspects
    model, methods                            a fitted model, and the table of methods
    reduce/, classify/, spatial/              the three stages
    numerics/, grid/                          what the stages stand on
    options, samples, folds, descriptions,    the basic types, which all may import
    monitor, errors, lazy_scipy
"""

from .errors import HyperpursuitError
from .estimators import Classifier, ProjectionPursuit
from .grid.stored import StoredScene
from .grid.windows import tiles
from .model import NODATA, TILE, UNCLASSIFIED
from .monitor import Monitor
from .reuse.admission import Admission
from .reuse.band_metadata import BandMetadata
from .reuse.saved import parse_model

__all__ = [
    "NODATA",
    "TILE",
    "UNCLASSIFIED",
    "Admission",
    "BandMetadata",
    "Classifier",
    "HyperpursuitError",
    "Monitor",
    "ProjectionPursuit",
    "StoredScene",
    "parse_model",
    "tiles",
]
