"""The one table of methods: every word that an option takes, and how users are told of it.

The dialogs, the help, the reports, the names of reduced bands and `compare` all read it.
"""

from __future__ import annotations

from typing import NamedTuple

from .errors import HyperpursuitError
from .options import Options
from .reduce import boundary, discriminant, kernel, nwfe, selection
from .reduce.extraction import Extractor, keep_all


class Method(NamedTuple):
    """One value of an option.

    help : ends the sentence that begins with the method's name, in the option's help.
    label : what a report calls it. Empty for a step that is left out.
    short : what a legend calls it.
    band_name : what its features are called in a reduced image. Empty if it makes none.
    extract : fits it, if it is an extraction.
    """

    help: str
    label: str = ""
    short: str = ""
    band_name: str = ""
    extract: Extractor = keep_all


# By option, then by name. The default comes first.
METHODS: dict[str, dict[str, Method]] = {
    "preprocess": {
        "auto": Method("is ppp with more than 30 bands, and otherwise none"),
        "ppp": Method(
            "(parametric projection pursuit) gives each group of adjacent bands the weights that "
            "best separate your classes",
            "parametric projection pursuit", "PPP", "PPP",
        ),
        "average": Method("takes each group's mean", "band averaging", "Averaging", "Average"),
        "nth": Method(
            "keeps one band of each group", "keeping every n-th band", band_name="Sampled band"
        ),
        "pca": Method(
            "takes principal components", "principal components", "PCA", "Principal component"
        ),
        "none": Method("keeps all bands"),
    },
    "index": {
        "minimum": Method(
            "is the Bhattacharyya distance of the hardest pair of classes",
            "least Bhattacharyya distance of any pair",
        ),
        "average": Method("is its mean over all pairs", "average Bhattacharyya distance"),
        "entropy": Method("is negative entropy, which ignores the classes", "negative entropy"),
    },
    "extract": {
        "auto": Method(
            "averages kernels and densities of each pixel's spectrum and texture; it is kernel if "
            "you set an option of the classifier, and da for a reduced image",
            "kernel discriminant analysis", band_name="Kernel discriminant",
        ),
        "da": Method(
            "is discriminant analysis",
            "discriminant analysis", "DA", "Discriminant", discriminant.extract,
        ),
        "kernel": Method(
            "is its non-linear form",
            "kernel discriminant analysis", "kernel DA", "Kernel discriminant", kernel.extract,
        ),
        "dbfe": Method(
            "is decision-boundary feature extraction",
            "decision-boundary feature extraction", "DBFE", "Decision boundary", boundary.extract,
        ),
        "nwfe": Method(
            "is nonparametric weighted feature extraction",
            "nonparametric weighted feature extraction", "NWFE", "NWFE", nwfe.extract,
        ),
        "select": Method(
            "keeps the best subset", "subset selection", "selection", extract=selection.extract
        ),
        "none": Method("keeps all"),
    },
    "classifier": {
        "ml": Method("is Gaussian maximum likelihood", "Gaussian maximum likelihood"),
        "zero_mean_ml": Method(
            "tells classes apart by their covariances alone", "zero-mean maximum likelihood"
        ),
        "min_distance": Method("takes the nearest class mean", "minimum distance"),
    },
    "covariance": {
        "auto": Method(
            "is each class's own drawn towards the pooled one, or pooled after a kernel",
            "shrunk towards the common one",
        ),
        "sample": Method(
            "is the plain estimate, which needs more pixels in each class than there are features",
            "each class's own",
        ),
        "pooled": Method("shares one among all classes", "one for all classes"),
        "looc": Method("mixes those two by leave-one-out likelihood", "leave-one-out mixture"),
    },
    "priors": {
        "auto": Method(
            "goes most of the way from equal to training",
            "between equal ones and the class shares of the training pixels",
        ),
        "equal": Method("treats all classes as equally common"),
        "training": Method(
            "takes their shares of the training pixels", "class shares of the training pixels"
        ),
    },
    "spatial": {
        "auto": Method("is smooth"),
        "none": Method("uses nothing but each pixel's own spectrum"),
        "echo": Method(
            "finds homogeneous fields and classifies each as a whole", "ECHO's homogeneous fields"
        ),
        "smooth": Method(
            "removes speckle and keeps edges, more strongly where the image has larger objects",
            "edge-preserving smoothing",
        ),
        "light": Method("smooths as for a town", "light edge-preserving smoothing"),
        "strong": Method("smooths as for farmland", "strong edge-preserving smoothing"),
    },
}  # fmt: skip


def method_of(options: Options, option: str) -> Method:
    """The method that an option names."""
    name, known = getattr(options, option), METHODS[option]
    if name not in known:
        raise HyperpursuitError(f"{option.upper()} is {name!r}; choose one of {', '.join(known)}.")
    return known[name]


def check_methods(options: Options) -> None:
    for option in METHODS:
        method_of(options, option)
