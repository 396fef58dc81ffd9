"""A minimum mapping unit and merged classes, with the map's legend and nodata kept."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from osgeo import gdal
from qgis.core import QgsRasterLayer
from scipy import ndimage

from hyperpursuit.algorithms.files.write import tidy_output
from hyperpursuit.algorithms.files.write.styles import style_classes
from hyperpursuit.core.descriptions import MapClass

from builders import box, memory_layer, read_raster, write_raster

CLASSES = [
    MapClass(1, "Oak", "#008000"),
    MapClass(2, "Pine, old", "#004000"),
    MapClass(7, "Water & <ice>", "#0000ff"),
]
STRIPES = np.tile(np.repeat(np.uint8([1, 2, 7]), 4), (6, 1))


@pytest.fixture
def tidied(run, tmp_path):
    def tidy(pixels, nodata=None, **more):
        style_classes(path := write_raster(tmp_path / "map.tif", pixels, nodata), CLASSES)
        return run("tidy", INPUT=path, OUTPUT=tmp_path / "tidy.tif", **more)["OUTPUT"]

    return tidy


def legend_of(path):
    layer = QgsRasterLayer(path)
    return [MapClass(c.value, c.label, c.color.name()) for c in layer.renderer().classes()]


@pytest.mark.parametrize(
    ("dtype", "nodata"), [("uint8", 0), ("uint16", 65535), ("int16", -1), ("float32", -9999)]
)
def test_specks_go_and_the_legend_and_nodata_stay(run, tidied, dtype, nodata):
    expected = STRIPES.astype(dtype)
    expected[:3, 8:], expected[4, 1] = nodata, nodata
    expected[0, 11] = 1  # an island
    speckled = expected.copy()
    speckled[1, 1], speckled[2:5, 6] = 7, 1
    path = tidied(speckled, nodata, MIN_PIXELS=4)
    assert_array_equal(read_raster(path), expected)
    dataset = gdal.Open(path)
    assert (read_raster(path).dtype, dataset.GetRasterBand(1).GetNoDataValue()) == (dtype, nodata)
    assert legend_of(path) == CLASSES
    assert "held 4 pixels" in run.log and "stay: 1." in run.log


def test_a_patch_of_just_the_minimum_stays(tidied):
    pixels = STRIPES.copy()
    pixels[1:3, 1:3] = 0  # a class, since the map declares no nodata
    assert_array_equal(read_raster(tidied(pixels, MIN_PIXELS=4)), pixels)
    assert_array_equal(read_raster(tidied(pixels, MIN_PIXELS=5)), STRIPES)


@pytest.mark.parametrize(("least", "nodata_share"), [(3, 0.1), (10, 0.4), (200, 0.2), (9999, 0)])
def test_only_islands_are_left_smaller(tidied, monkeypatch, least, nodata_share):
    """In noise, most small patches have no large neighbour, and GDAL's sieve leaves them."""
    monkeypatch.setattr(tidy_output, "STRIP_PIXELS", 300)
    random = np.random.default_rng(least)
    pixels = random.choice(np.uint8([1, 2, 7]), (40, 50))
    pixels[random.random(pixels.shape) < nodata_share] = 0
    result = read_raster(tidied(pixels, 0, MIN_PIXELS=least))
    assert_array_equal(result == 0, pixels == 0)
    for value in (1, 2, 7):
        labels, count = ndimage.label(result == value)
        for patch in (labels == label for label in range(1, count + 1)):
            assert patch.sum() >= least or not result[ndimage.binary_dilation(patch) & ~patch].any()


@pytest.mark.parametrize("merge", ["Forest = pine, old + OAK", " Forest=2,1; "])
def test_classes_merge_before_the_sieve(tidied, merge):
    path = tidied(STRIPES[:, 2:], MERGE=merge, MIN_PIXELS=20)  # oak alone has 12
    assert_array_equal(read_raster(path), np.where(STRIPES == 7, 7, 2)[:, 2:])
    assert legend_of(path) == [MapClass(2, "Forest", "#004000"), CLASSES[2]]
    assert gdal.Info(path, format="json")["bands"][0]["categories"][2] == "Forest"


def test_assess_finds_the_classes_by_name(run, tidied):
    speckled = STRIPES.copy()
    speckled[1, 1] = 7
    reference = memory_layer([(box(0, 4 * i, 6, 4), c.name) for i, c in enumerate(CLASSES)])
    results = run("assess", INPUT=tidied(speckled), REFERENCE=reference, CLASS_FIELD="class")
    assert results["OVERALL_ACCURACY"] == 1


@pytest.mark.parametrize(
    "labels", [(1, 2, 7), ("oak", "Pine, old", "7"), ("Forest", "Oak", "Water & <ice>")]
)
def test_assess_merges_the_reference_as_the_map_was(run, tidied, tmp_path, labels):
    once = tidied(STRIPES, MERGE="Forest = 2 + 1")
    twice = run("tidy", INPUT=once, MERGE="Lake = 7", OUTPUT=tmp_path / "twice.tif")["OUTPUT"]
    plots = [(box(0, 4 * i, 6, 4), label) for i, label in enumerate(labels)]
    plots[0] = box(0, 0, 6, 3), labels[0]
    reference = memory_layer([*plots, (box(0, 3, 6, 1), labels[2])])  # the map is wrong there
    for path in (once, twice):
        results = run("assess", INPUT=path, REFERENCE=reference, CLASS_FIELD="class")
        assert results["OVERALL_ACCURACY"] == pytest.approx(11 / 12)
        assert "as Forest" in run.log


@pytest.mark.parametrize(
    ("merge", "reason"),
    [
        ("Oak + Birch", "no class 'Birch'. Its classes are Oak (1)"),
        ("1 + 2; 2 + 7", "given twice"),
        ("Oak", "only one class"),
        ("oak = 2 + 7", "two classes would be called"),
    ],
)
def test_a_mistaken_merge_is_refused(refused, tmp_path, merge, reason):
    style_classes(path := write_raster(tmp_path / "map.tif", STRIPES), CLASSES)
    assert reason in refused("tidy", INPUT=path, MERGE=merge, OUTPUT=tmp_path / "tidy.tif")


def test_cancelling_in_the_sieve_leaves_nothing(run, refused, tmp_path):
    path, feedback = write_raster(tmp_path / "map.tif", STRIPES), run.feedback
    feedback.progressChanged.connect(lambda percent: percent > 30 and feedback.cancel())
    assert "Cancelled" in refused("tidy", INPUT=path, OUTPUT=tmp_path / "tidy.tif")
    assert [*tmp_path.iterdir()] == [path]
