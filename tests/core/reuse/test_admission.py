from types import SimpleNamespace

import numpy as np
import pytest

from hyperpursuit.core import BandMetadata
from hyperpursuit.core.grid.survey import Survey
from hyperpursuit.core.reuse.appearance import summarise
from hyperpursuit.core.reuse.band_matching import match_bands
from hyperpursuit.core.reuse.judgement import judge

RANDOM = np.random.default_rng(0)
MEANS = RANDOM.uniform(500, 4000, (4, 7))


def ground(count):
    spectra = MEANS[RANDOM.integers(0, 4, count)] * RANDOM.normal(1, 0.08, (count, 1))
    return spectra + RANDOM.normal(0, 40, spectra.shape)


def verdict(appearance, spectra):
    def nearest_mean(pixels):
        return np.linalg.norm(pixels[:, None] - MEANS, axis=2).argmin(axis=1)

    return judge(appearance, Survey(spectra, len(spectra), 0, True), (1000, 3000), nearest_mean)


def metadata(names, wavelengths=None, **envi):
    items = [{"wavelength": str(w)} for w in wavelengths] if wavelengths else [{}] * len(names)
    return BandMetadata(names, items, {}, envi)


def matched(trained, given):
    bands = trained.bands()
    saved = SimpleNamespace(bands=bands, n_raster_bands=len(bands), reads_envi_keys=True)
    match = match_bands(saved, given, "other.tif")
    return [band.number for band in match.bands], bool(match.doubt)


@pytest.mark.parametrize(
    ("trained", "given", "numbers", "is_doubted"),
    [
        ("B2,B8A,B11", "B11,B2,B8,B8A", [2, 4, 1], False),
        ("Red,NIR", " nir,RED", [2, 1], False),
        ("SR_B2,SR_B3", "T33_20220601_B03_10m,T33_20220601_B02_10m", [2, 1], False),
        ("Band 1,Band 2", "Band 2,Band 1", [1, 2], False),
        ("red,red", "red,red", [1, 2], False),
        ("red,nir", ",", [1, 2], False),
        ("ndvi_2020,height", "ndvi_2021,height", [1, 2], False),
        ("red,nir,swir", "nir,red,thermal", [1, 2, 3], True),
        ("B4,B8", "B4,B11", [1, 2], True),
    ],
)
def test_names(trained, given, numbers, is_doubted):
    sides = (metadata(names.split(",")) for names in (trained, given))
    assert matched(*sides) == (numbers, is_doubted)


def test_names_decide_only_between_bands_of_one_wavelength():
    dates = metadata(["may", "june"], [650, 650]), metadata(["june", "may"], [650, 650])
    sensors = metadata(["B1", "B2"], [480, 560]), metadata(["B1", "B2", "B3"], [440, 480, 560])
    assert (matched(*dates)[0], matched(*sensors)[0]) == ([2, 1], [2, 3])


def test_lists_and_factors_that_do_not_fit_are_ignored():
    stale = metadata(["", ""], wavelength="{4,5,6}", bbl="{0,1,1}", reflectance_scale_factor="0")
    assert (stale.bands()[0].wavelength, stale.bad_bands, stale.reflectance_factor) == (None, [], 1)
    both = BandMetadata([""], [{}], {}, {"reflectance scale factor": "100"}, is_scaled=True)
    assert both.reflectance_factor == 1


def test_likeness_does_not_depend_on_the_bands_units():
    image, other, units = ground(3000), ground(500) + 60, 10.0 ** np.arange(-3, 4)
    plain = summarise(image, image[:50]).likeness(other)
    scaled = summarise(image * units - 7, image[:50] * units - 7).likeness(other * units - 7)
    np.testing.assert_allclose(scaled, plain, atol=0.01)


def test_a_rare_cover_of_the_training_image_is_known():
    roofs = RANDOM.normal(9000, 300, (20, 7))
    appearance = summarise(np.vstack([ground(10_000), roofs]), ground(50))
    assert appearance.likeness(roofs).known == 1


def test_a_part_that_the_summary_may_have_missed_is_refused_only_with_a_cause():
    appearance = summarise(ground(3000), ground(50), unseen_pixels=1000)
    cloud = RANDOM.normal(9000, 300, (2000, 7))
    assert verdict(appearance, cloud).is_unlike
    assert not verdict(appearance, cloud[:500]).is_unlike
    assert verdict(appearance, ground(500) + 1000).is_unlike


def test_a_small_shift_that_changes_no_class_is_only_reported():
    appearance, shift = summarise(ground(3000), ground(50)), np.resize([250, -250], 7)
    found = verdict(appearance, ground(2000) + shift)
    assert found.known < 0.01 and not found.is_unlike
    undone = (MEANS + shift) * found.change.gain + found.change.offset
    np.testing.assert_allclose(undone, MEANS, atol=100)


def test_a_known_offset_is_undone_exactly_whatever_the_cover():
    cloudy = np.vstack([ground(700), RANDOM.normal(7000, 300, (700, 7))])
    change = verdict(summarise(ground(3000), ground(50)), cloudy + 1000).change
    assert (change.gain, change.offset) == pytest.approx((1, -1000))


@pytest.mark.parametrize("n_bands", [1, 3])
def test_an_image_without_noise_is_like_itself(n_bands):
    image = np.repeat([[10.0], [200.0]], 300, axis=0) * np.ones(n_bands)
    appearance = summarise(image, image[::100])
    assert not verdict(appearance, image).is_unlike
    assert not verdict(appearance, image[:200]).is_unlike
