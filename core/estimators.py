"""The plugin's methods for Python callers, by scikit-learn's conventions."""

from __future__ import annotations

import sys
from dataclasses import asdict, dataclass, fields, replace
from numbers import Integral, Real
from typing import Any, ClassVar, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from .arrays import checked_scene, checked_spectra, image_samples, one_each, pixel_samples
from .conventions import check_names, column_names, flat_labels, not_fitted
from .errors import HyperpursuitError
from .fit.training import fit
from .grid.scene import Scene
from .grid.windows import tiles
from .methods import check_methods
from .model import NODATA, UNCLASSIFIED, Model
from .options import Options
from .reduce.preprocessing import preprocess
from .samples import Samples

Self = TypeVar("Self", bound="_Estimator")
# What a parameter may be, by the type of its default.
KINDS: dict[type, tuple[Any, str]] = {
    bool: ((bool, np.bool_), "True or False"),
    int: (Integral, "a whole number"),
    float: (Real, "a number"),
    str: (str, "text"),
}


@dataclass(eq=False)
class _Estimator:
    """What scikit-learn asks of an estimator whose parameters are a dataclass's fields."""

    _estimator_type: ClassVar[str | None] = None

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    def set_params(self: Self, **parameters: Any) -> Self:
        if unknown := parameters.keys() - self.get_params():
            raise HyperpursuitError(
                f"{type(self).__name__} has no parameter {min(unknown)!r}; "
                f"choose from {', '.join(self.get_params())}."
            )
        vars(self).update(parameters)
        return self

    def __repr__(self) -> str:
        values = ((f.name, repr(getattr(self, f.name)), repr(f.default)) for f in fields(self))
        changed = (f"{name}={value}" for name, value, default in values if value != default)
        return f"{type(self).__name__}({', '.join(changed)})"

    def __sklearn_tags__(self) -> Any:
        utils = sys.modules["sklearn.utils"]  # only scikit-learn calls this, so it is loaded
        return utils.Tags(
            estimator_type=self._estimator_type,
            target_tags=utils.TargetTags(required=True),
            transformer_tags=utils.TransformerTags(),
            classifier_tags=utils.ClassifierTags() if self._estimator_type else None,
        )

    def _prepared(self, samples: Samples) -> tuple[Samples, Options]:
        """The samples with their wavelengths, and the parameters as checked options."""
        parameters, options = self.get_params(), {}
        for name, default in asdict(Options()).items():
            value, kind = parameters.get(name, default), type(default)
            if not isinstance(value, KINDS[kind][0]):
                raise HyperpursuitError(f"{name} is {value!r}; give {KINDS[kind][1]}.")
            options[name] = kind(value)
        if (wavelengths := parameters["wavelengths"]) is not None:
            wavelengths = one_each(wavelengths, "wavelengths", samples.spectra.shape[1:])
            samples = replace(samples, wavelengths=wavelengths.astype(np.float64))
        check_methods(checked := Options(**options))
        return samples, checked

    def _n_bands(self) -> int:
        if "n_features_in_" not in vars(self):
            raise not_fitted(self)
        return vars(self)["n_features_in_"]

    def _keep_names(self, spectra: object) -> None:
        """A DataFrame's columns become `feature_names_in_`. A fit without any forgets them."""
        vars(self).pop("feature_names_in_", None)
        if (names := column_names(spectra)) is not None:
            self.feature_names_in_ = names

    def _checked(self, spectra: ArrayLike) -> np.ndarray:
        check_names(vars(self).get("feature_names_in_"), column_names(spectra))
        return checked_spectra(spectra, self._n_bands())


@dataclass(eq=False, repr=False)
class ProjectionPursuit(_Estimator):
    """Parametric projection pursuit: one feature for each group of adjacent bands.

    The parameters are the plugin's options in lower case, and the bands' `wavelengths` in
    nanometres. Fitting sets `components_` (groups, bands) and `group_edges_`.
    """

    n_groups: int = Options.n_groups
    index: str = Options.index
    covariance: str = Options.covariance
    seed: int = Options.seed
    wavelengths: ArrayLike | None = None

    def fit(
        self, spectra: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None
    ) -> ProjectionPursuit:
        """Learn from (pixels, bands) spectra and their labels. `groups` are held out whole."""
        samples, options = self._prepared(pixel_samples(spectra, y, groups)[0])
        found = preprocess(samples, replace(options, preprocess="ppp"))
        self.projection_, self.group_edges_ = found.projection, found.edges
        self.components_, self.n_features_in_ = found.projection.matrix.T, found.projection.n_inputs
        self._keep_names(spectra)
        return self

    def transform(self, spectra: ArrayLike) -> np.ndarray:
        """The features, (pixels, groups)."""
        spectra = self._checked(spectra)
        return self.projection_(spectra)

    def fit_transform(
        self, spectra: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None
    ) -> np.ndarray:
        return self.fit(spectra, y, groups).transform(spectra)

    def get_feature_names_out(self, input_features: ArrayLike | None = None) -> np.ndarray:
        """A name for each feature, from the numbers of its first and last band."""
        self._n_bands()
        check_names(vars(self).get("feature_names_in_"), input_features)
        bounds = zip(self.group_edges_, self.group_edges_[1:])
        return np.array([f"bands_{start + 1}_{stop}" for start, stop in bounds], object)


@dataclass(eq=False, repr=False)
class Classifier(_Estimator):
    """The whole chain that the plugin's `classify` runs.

    The parameters are its options in lower case, the bands' `wavelengths` in nanometres, and
    the label for pixels that `threshold` leaves `unclassified`. Fitting sets `classes_` and
    `model_`, whose `reasons` say what was chosen.
    """

    _estimator_type: ClassVar[str | None] = "classifier"

    preprocess: str = Options.preprocess
    n_groups: int = Options.n_groups
    index: str = Options.index
    extract: str = Options.extract
    n_features: int = Options.n_features
    classifier: str = Options.classifier
    covariance: str = Options.covariance
    priors: str = Options.priors
    threshold: float = Options.threshold
    spatial: str = Options.spatial
    subclasses: bool = Options.subclasses
    enhance: bool = Options.enhance
    seed: int = Options.seed
    echo_cell_size: int = Options.echo_cell_size
    echo_homogeneity: float = Options.echo_homogeneity
    echo_annexation: float = Options.echo_annexation
    wavelengths: ArrayLike | None = None
    unclassified: int | str = -1

    def fit(self, spectra: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Classifier:
        """Learn a per-pixel model from (pixels, bands) spectra and their labels.

        Pixels with one value in `groups`, such as those of a field, are held out together
        when the probabilities are calibrated.
        """
        if self.enhance or self.spatial not in ("auto", "none"):
            raise HyperpursuitError("enhance and spatial need an image; call fit_image instead.")
        self._fit(*pixel_samples(spectra, y, groups), None)
        self._keep_names(spectra)
        return self

    def fit_image(self, image: ArrayLike, labels: ArrayLike) -> Classifier:
        """Learn from a (rows, columns, bands) image and (rows, columns) labels, 0 for none.

        This allows the spatial step. Masked and non-finite pixels are nodata.
        """
        scene = checked_scene(image)
        self._fit(*image_samples(scene, labels), scene)
        self._keep_names(None)
        return self

    def predict(self, spectra: ArrayLike) -> np.ndarray:
        """The label of each of the (pixels, bands) spectra, from the spectrum alone."""
        spectra = self._checked(spectra)
        return self._labels(self.model_.predict(spectra))

    def predict_proba(self, spectra: ArrayLike) -> np.ndarray:
        """Probabilities, (pixels, classes), in the order of `classes_`."""
        spectra = self._checked(spectra)
        return self.model_.predict_proba(spectra)

    def predict_image(self, image: ArrayLike) -> np.ma.MaskedArray:
        """The (rows, columns) map of labels, spatial step included, masked at nodata."""
        scene = checked_scene(image, self._n_bands())
        indices = _map_scene(self.model_, scene)
        return np.ma.masked_array(self._labels(indices), indices == NODATA)

    def transform(self, spectra: ArrayLike) -> np.ndarray:
        """The extracted features, (pixels, features)."""
        spectra = self._checked(spectra)
        return self.model_.transform(spectra)

    def fit_transform(
        self, spectra: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None
    ) -> np.ndarray:
        return self.fit(spectra, y, groups).transform(spectra)

    def score(
        self, spectra: ArrayLike, y: ArrayLike, sample_weight: np.ndarray | None = None
    ) -> float:
        """Overall accuracy. Unclassified pixels count as wrong."""
        predicted = self.predict(spectra)
        right = predicted == one_each(flat_labels(y), "labels", predicted.shape)
        return float(np.average(right, weights=sample_weight))

    def _fit(self, samples: Samples, classes: np.ndarray, scene: Scene | None) -> None:
        samples, options = self._prepared(samples)
        if options.threshold and str(self.unclassified) in samples.class_names:
            raise HyperpursuitError(
                f"{self.unclassified!r} is a class, and also the label for pixels under the "
                "threshold; set unclassified to another value."
            )
        self.model_ = fit(samples, options, scene)
        self.classes_, self.n_features_in_ = classes, self.model_.n_bands

    def _labels(self, indices: np.ndarray) -> np.ndarray:
        labels = self.classes_
        if self.model_.options.threshold:
            labels = np.append(labels, self.unclassified)
        return labels[np.where(indices == UNCLASSIFIED, -1, indices)]


def _map_scene(model: Model, scene: Scene) -> np.ndarray:
    """Class indices, from the same tiles as the plugin uses."""
    indices = np.empty(scene.shape, np.int16)
    for tile in tiles(scene.shape, (model.tile, model.tile)):
        grown = tile.grown(model.overlap, scene.shape)
        indices[tile.slices] = model.apply(*scene.read(grown)).classes[tile.within(grown).slices]
    return indices
