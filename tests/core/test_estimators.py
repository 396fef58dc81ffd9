import pickle
import subprocess
import sys
from dataclasses import asdict
from pathlib import Path

import numpy as np
import pytest
from sklearn.base import clone, is_classifier
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

import hyperpursuit
from hyperpursuit.core import Classifier, HyperpursuitError, ProjectionPursuit
from hyperpursuit.core.fit.training import fit
from hyperpursuit.core.options import Options
from hyperpursuit.core.samples import Samples

RNG = np.random.default_rng(0)
MEANS = 20 + 1.5 * np.sin(np.outer([1, 2, 3], np.linspace(0, 3, 36)))
INDICES = np.repeat(range(3), 30)
SPECTRA = MEANS[INDICES] + RNG.normal(size=(90, 36))
NAMES = np.array(["wheat", "maïs", "oats"])[INDICES]
TRUTH = np.kron([[5, 300, 9], [9, 5, 300]], np.ones((20, 20), int))
IMAGE = MEANS[np.searchsorted([5, 9, 300], TRUTH), :6] * 2 + RNG.normal(size=(40, 60, 6))
TRAINING = TRUTH * (RNG.random(TRUTH.shape) < 0.06)


def test_is_the_plugins_fit_with_the_plugins_defaults():
    assert asdict(Options()).items() <= Classifier().get_params().items()
    model = fit(Samples.from_arrays(SPECTRA, NAMES), Options())
    classifier = pickle.loads(pickle.dumps(Classifier().fit(SPECTRA.tolist(), list(NAMES))))
    probabilities = classifier.predict_proba(SPECTRA)
    np.testing.assert_allclose(probabilities, model.predict_proba(SPECTRA))
    np.testing.assert_allclose(classifier.transform(SPECTRA), model.transform(SPECTRA))
    assert (classifier.classes_[probabilities.argmax(axis=1)] == classifier.predict(SPECTRA)).all()
    assert classifier.score(SPECTRA, NAMES) > 0.95


@pytest.mark.parametrize(
    "estimator",
    [
        Classifier(),
        make_pipeline(StandardScaler(), ProjectionPursuit(n_groups=4), Classifier(extract="da")),
        make_pipeline(ProjectionPursuit(), LinearDiscriminantAnalysis()),
        make_pipeline(Classifier(extract="da"), LinearDiscriminantAnalysis()),
    ],
)
def test_cross_validates_with_stratified_folds(estimator):
    assert is_classifier(estimator)
    assert cross_val_score(estimator, SPECTRA, NAMES, cv=3, error_score="raise").min() > 0.85


def test_grid_search_sets_nested_parameters():
    pipeline = make_pipeline(ProjectionPursuit(), Classifier(extract="da"))
    grid = {"projectionpursuit__n_groups": np.array([1, 6]), "classifier__covariance": ["pooled"]}
    search = GridSearchCV(pipeline, grid, scoring="neg_log_loss", cv=3, error_score="raise")
    best = search.fit(SPECTRA, NAMES).best_estimator_
    assert best[0].components_.shape == (6, 36)
    assert best[:1].get_feature_names_out()[1] == "bands_7_12"
    assert search.predict(MEANS).tolist() == ["wheat", "maïs", "oats"]


def test_a_clone_has_the_parameters_and_no_fit():
    copy = clone(ProjectionPursuit(n_groups=3, wavelengths=np.arange(36)).fit(SPECTRA, NAMES))
    assert repr(copy.set_params(wavelengths=None)) == "ProjectionPursuit(n_groups=3)"
    with pytest.raises(HyperpursuitError, match="call fit first"):
        copy.transform(SPECTRA)


@pytest.mark.filterwarnings("ignore:.*does not inherit from", "ignore:Skipping check")
@pytest.mark.parametrize("estimator", [Classifier, ProjectionPursuit])
def test_passes_scikit_learns_own_checks(estimator):
    check_estimator(estimator())


class Table:
    """As much of a DataFrame as an estimator sees."""

    def __init__(self, order, prefix="B"):
        self.columns, self._values = [f"{prefix}{n}" for n in order], SPECTRA[:, order]

    def __array__(self, dtype=None, copy=None):
        return self._values


@pytest.mark.parametrize("estimator", [Classifier(extract="da"), ProjectionPursuit(n_groups=2)])
def test_a_tables_columns_are_kept_and_checked(estimator):
    features = estimator.fit_transform(Table([0, 9, 20]), NAMES)
    assert estimator.feature_names_in_.tolist() == ["B0", "B9", "B20"]
    np.testing.assert_array_equal(estimator.transform(SPECTRA[:, [0, 9, 20]]), features)
    wrong = {
        "same order": Table([9, 0, 20]),
        "unseen": Table([0, 9, 20], "x"),
        "B9": Table([0, 20]),
    }
    for message, table in wrong.items():
        for method in {"transform", "predict", "predict_proba"}.intersection(dir(estimator)):
            with pytest.raises(HyperpursuitError, match=message):
                getattr(estimator, method)(table)
    assert not hasattr(estimator.fit(SPECTRA, NAMES), "feature_names_in_")


def test_loads_neither_scikit_learn_nor_qgis():
    script = "import core, sys; print({'sklearn', 'qgis', 'osgeo'} & set(sys.modules))"
    folder = Path(hyperpursuit.__file__).parent
    assert subprocess.check_output([sys.executable, "-c", script], cwd=folder).strip() == b"set()"


def test_an_image_gets_the_spatial_step_and_keeps_labels_and_nodata():
    image = np.ma.masked_array(IMAGE.copy())
    image[3, 4, 1], image[30, 40, 0] = np.ma.masked, np.nan
    classifier = Classifier().fit_image(image, TRAINING)
    mapped = classifier.predict_image(image)
    assert np.argwhere(mapped.mask).tolist() == [[3, 4], [30, 40]]
    per_pixel = (
        Classifier(spatial="none")
        .fit_image(image, TRAINING)
        .score(IMAGE.reshape(-1, 6), TRUTH.ravel())
    )
    assert (mapped == TRUTH).mean() > per_pixel + 0.03


def test_rejected_pixels_get_their_own_label():
    far = np.vstack([MEANS, 50 * MEANS[:1] ** 2])
    classifier = Classifier(extract="da", threshold=2).fit(SPECTRA, INDICES.astype(np.uint8))
    assert classifier.predict(far).tolist() == [0, 1, 2, -1]
    classifier.set_params(unclassified="unknown").fit(SPECTRA, NAMES)
    assert classifier.predict(far)[-1] == "unknown"


@pytest.mark.parametrize(
    ("spectra", "labels", "message"),
    [
        (SPECTRA[0], NAMES, r"shape \(36,\).*\(pixels, bands\)"),
        (SPECTRA[:0], NAMES[:0], r"shape \(0, 36\)"),
        (SPECTRA.astype(str), NAMES, "real numbers"),
        (SPECTRA + 1j, NAMES, "real numbers"),
        ([[1, 2], [3]], [0, 1], "Cannot read the spectra"),
        (np.where(INDICES[:, None], SPECTRA, np.nan), NAMES, "30 of the 90 spectra hold NaN"),
        (np.ma.masked_equal(SPECTRA, SPECTRA[0, 0]), NAMES, "1 of the 90"),
        (SPECTRA, NAMES[1:], r"shape \(89,\); give shape \(90,\)"),
        (SPECTRA, None, "y is None"),
        (SPECTRA, SPECTRA[:, 0], "continuous"),
        (SPECTRA, np.where(INDICES, INDICES, np.nan), "NaN"),
        (SPECTRA, [None, *NAMES[1:]], "missing"),
        (SPECTRA, 0 * INDICES, "1 class;"),
    ],
)
@pytest.mark.parametrize("estimator", [Classifier, ProjectionPursuit])
def test_bad_arrays_are_refused(estimator, spectra, labels, message):
    with pytest.raises(HyperpursuitError, match=message):
        estimator().fit(spectra, labels)


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"extract": "lda"}, "choose one of auto, da"),
        ({"n_groups": 2.5}, "a whole number"),
        ({"subclasses": "no"}, "True or False"),
        ({"colour": 1}, "no parameter 'colour'"),
        ({"spatial": "echo"}, "fit_image"),
        ({"wavelengths": [400, 500]}, r"give shape \(36,\)"),
        ({"threshold": 2, "unclassified": 0}, "0 is a class"),
    ],
)
def test_bad_parameters_are_refused(parameters, message):
    with pytest.raises(HyperpursuitError, match=message):
        Classifier().set_params(**parameters).fit(SPECTRA, INDICES)


def test_images_that_do_not_fit_are_refused():
    with pytest.raises(HyperpursuitError, match=r"give shape \(6, 40\)"):
        Classifier().fit_image(IMAGE.transpose(2, 0, 1), TRAINING)
    with pytest.raises(HyperpursuitError, match="class 9 is nodata"):
        Classifier().fit_image(np.where(TRUTH[..., None] == 9, np.nan, IMAGE), TRAINING)
    with pytest.raises(HyperpursuitError, match=r"has 6 features, but .* expecting 36"):
        Classifier(extract="da").fit(SPECTRA, NAMES).predict_image(IMAGE)
