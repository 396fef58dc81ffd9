"""The rasters that reduce, transform and selectbands write."""

import numpy as np
import pytest
from osgeo import gdal
from qgis.core import QgsRasterLayer

from hyperpursuit.algorithms.files.model_file import read_model

from builders import read_raster, write_raster
from raster_tools import QUICK, band_facts, edit_bands, set_wavelengths

WAVELENGTHS = [450, 550, 650, 850, 1600, 2200]


@pytest.fixture
def inputs(tiny, tmp_path):
    tiny.pixels[6] = 65535
    scene = write_raster(tmp_path / "holed.tif", tiny.pixels, nodata=65535)
    edit_bands(set_wavelengths(scene, WAVELENGTHS), lambda band: band.SetScale(0.0001))
    return tiny.inputs | {"INPUT": scene, "OUTPUT": tmp_path / "out.tif"}


@pytest.mark.parametrize(
    ("options", "names"),
    [
        ({}, ["Discriminant 1", "Discriminant 2"]),
        ({"EXTRACT": "nwfe", "N_FEATURES": 1}, ["NWFE 1"]),
        (
            {"PREPROCESS": "pca", "N_GROUPS": 3, "EXTRACT": "none"},
            [f"Principal component {n}" for n in "123"],
        ),
    ],
)
def test_reduce_and_transform_write_the_models_features(
    run, inputs, tiny, tmp_path, options, names
):
    model, again = tmp_path / "model.json", tmp_path / "again.tif"
    run("reduce", **inputs, **options, MODEL=model, REPORT=tmp_path / "report.html")
    run("transform", INPUT=inputs["INPUT"], MODEL=model, OUTPUT=again)
    features = np.atleast_3d(read_raster(inputs["OUTPUT"]))
    expected = (
        read_model(model).fit.transform(tiny.pixels.reshape(-1, 6) * 0.0001).reshape(features.shape)
    )
    expected[6] = np.nan
    assert features.dtype == np.float32
    np.testing.assert_allclose(features, expected, atol=1e-4 * np.nanmax(abs(expected)))
    np.testing.assert_array_equal(np.atleast_3d(read_raster(again)), features)
    assert band_facts(again, gdal.Band.GetDescription) == names


def test_the_reduced_raster_opens_stretched_and_can_be_classified(run, inputs, tiny, tmp_path):
    reduced = run("reduce", **inputs)["OUTPUT"]
    layer = QgsRasterLayer(reduced)
    red = layer.renderer().redContrastEnhancement()
    expected = np.nanpercentile(read_raster(reduced)[..., 0], (2, 98))
    assert (red.minimumValue(), red.maximumValue()) == pytest.approx(expected, rel=1e-4)
    run("classify", **inputs | QUICK | {"INPUT": reduced, "OUTPUT": tmp_path / "map.tif"})
    tiny.truth[6] = 0
    assert (read_raster(tmp_path / "map.tif") == tiny.truth).all()


def test_selected_bands_keep_their_values_and_wavelengths(run, inputs, tiny, tmp_path):
    results = run("selectbands", **inputs, N_FEATURES=2, BANDS="2,4-6", REPORT=tmp_path / "r.html")
    chosen = [int(number) - 1 for number in results["SELECTED"].split(",")]
    assert len(chosen) == 2 and set(chosen) < {1, 3, 4, 5}
    written = read_raster(inputs["OUTPUT"])
    assert written.dtype == np.uint16 and (written == tiny.pixels[..., chosen]).all()
    facts = band_facts(
        inputs["OUTPUT"],
        lambda b: (b.GetMetadataItem("wavelength"), b.GetScale(), b.GetNoDataValue()),
    )
    assert facts == [(str(WAVELENGTHS[index]), 0.0001, 65535) for index in chosen]


def test_selectbands_finds_the_bands_that_matter(run, tiny, tmp_path):
    pixels = np.random.default_rng(0).normal(100, 1, (*tiny.truth.shape, 12))
    pixels[..., 3] += 8 * (tiny.truth == 1)
    pixels[..., 9] += 8 * (tiny.truth == 2)
    inputs = tiny.inputs | {"INPUT": write_raster(tmp_path / "two.tif", pixels)}
    assert (
        run("selectbands", **inputs, N_FEATURES=2, OUTPUT=tmp_path / "o.tif")["SELECTED"] == "4,10"
    )
