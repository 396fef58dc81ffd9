"""A model on another image: bands by name, IF_UNLIKE, and what an ENVI header says."""

import json

import numpy as np
import pytest
from osgeo import gdal

from hyperpursuit.algorithms.files import matching
from hyperpursuit.algorithms.files.gdal_calls import gdal_errors
from hyperpursuit.algorithms.files.model_file import read_model
from hyperpursuit.core import HyperpursuitError

from builders import SAMPLE, box, memory_layer, read_raster, write_raster
from raster_tools import FORMAT_1, band_facts, set_names

NAMES = np.array(["B2", "B3", "B4", "B8", "B11", "B12"])
ROLLED = [4, 5, 0, 1, 2, 3]
LISTED = "{0.45, 0.55, 0.65, 0.85, 1.6, 2.2}"
RANDOM = np.random.default_rng(0)
SEA = np.abs(RANDOM.normal(20, 5, (600, 30, 6)))


@pytest.fixture
def mapped(run, twin):
    def predict(model, pixels, names=None, **options):
        files = twin(pixels)
        if names is not None:
            set_names(files["INPUT"], names)
        return read_raster(run("predict", **files | options, MODEL=model)["OUTPUT"])

    return predict


def format_1_with(tmp_path, key, values):
    document = json.loads(FORMAT_1.read_text("utf-8"))
    for band, value in zip(document["bands"], values):
        band[key] = value
    (tmp_path / "old.json").write_text(json.dumps(document))
    return tmp_path / "old.json"


def envi(path, pixels, *lines):
    write_raster(path, pixels, driver="ENVI")
    with path.with_suffix(".hdr").open("a") as header:
        header.write("".join(f"{line}\n" for line in lines))
    path.with_name(f"{path.name}.aux.xml").unlink(missing_ok=True)
    return path


def with_envi_keys(path, **keys):
    with gdal_errors(f"Cannot edit {path}", ""):
        gdal.Open(str(path), gdal.GA_Update).SetMetadata(keys, "ENVI")
    return path


def test_bands_are_matched_by_name(run, mapped, trained, tiny, tmp_path):
    models = trained(INPUT=set_names(tiny.scene, NAMES)), format_1_with(tmp_path, "name", NAMES)
    for model in models:
        expected = mapped(model, tiny.pixels, NAMES)
        assert (mapped(model, tiny.pixels[..., ROLLED], NAMES[ROLLED]) == expected).all()
        assert "by name" in run.log


def test_another_band_in_a_needed_place_stops_the_run(refused, mapped, trained, tiny, twin):
    model, names = trained(INPUT=set_names(tiny.scene, NAMES)), [*NAMES[:5], "B9"]
    files = twin(tiny.pixels)
    set_names(files["INPUT"], names)
    assert "is 'B9', where the model expects 'B12'" in refused("predict", **files, MODEL=model)
    assert (mapped(model, tiny.pixels, names, IF_UNLIKE="map") == tiny.truth).all()


def test_nameless_bands_out_of_order_are_refused(refused, trained, tiny, twin):
    files = twin(tiny.pixels[..., ROLLED]) | {"MODEL": trained()}
    for choice in ("stop", "adjust"):
        assert "in another order" in refused("predict", **files, IF_UNLIKE=choice)


@pytest.mark.parametrize(
    ("gain", "offset", "cause"),
    [
        (1, 1000, "plus 1,000"),
        (1e-4, 0, "fractions of 1"),
        (0.01, 0, "percent"),
        (3.5, 0, "3.5 times"),
        (1, -700, "700 below"),
        (np.linspace(0.5, 2, 6), np.linspace(900, -900, 6), "another date"),
    ],
)
def test_a_shifted_image_is_refused_adjusted_or_mapped(
    run, refused, mapped, trained, tiny, twin, gain, offset, cause
):
    model, pixels = trained(), tiny.pixels * np.float64(gain) + offset
    for algorithm in ("predict", "transform"):
        message = refused(algorithm, **twin(pixels), MODEL=model)
        assert cause in message
        assert "'If the image is unlike the training image' (IF_UNLIKE)" in message
    corner = memory_layer([(box(0, 0, 2, 2), 1)])
    assert cause in refused("predict", **twin(pixels), MODEL=model, MASK=corner)
    features = [
        read_raster(run("transform", **twin(each), MODEL=model, IF_UNLIKE="adjust")["OUTPUT"])
        for each in (tiny.pixels, pixels)
    ]
    np.testing.assert_allclose(*features, atol=0.01)
    assert (mapped(model, pixels, IF_UNLIKE="adjust") == tiny.truth).all()
    assert mapped(model, pixels, IF_UNLIKE="map").all()
    assert "may well be wrong" in run.log


def test_a_milder_shift_shows_in_the_confidence_and_the_log(run, mapped, trained, tiny, tmp_path):
    model, path, means = trained(), tmp_path / "confidence.tif", []
    for offset in (0, 90):
        mapped(model, tiny.pixels + offset, CONFIDENCE=path)
        means.append(read_raster(path).mean())
        assert ("90 above" in run.log) == bool(offset)
    assert means[1] < means[0] - 0.1


def test_shares_of_cover_never_decide(run, mapped, trained, tiny, tmp_path):
    coast = np.vstack([tiny.pixels, SEA])
    model = trained(INPUT=write_raster(tmp_path / "coast.tif", coast))
    cloudy = np.vstack([tiny.pixels, RANDOM.normal(7000, 200, (2000, 30, 6))])
    for pixels in (coast, cloudy, tiny.pixels[:3, :3], tiny.pixels[:1, :1]):
        classes = mapped(model, pixels, IF_UNLIKE="adjust")[:24]
        assert (classes == tiny.truth[: len(classes), : classes.shape[1]]).all()
        assert "Adjusted" not in run.log
    assert mapped(model, SEA).all()
    assert mapped(model, cloudy, MASK=memory_layer([(box(100, 0, 50, 30), 1)])).any()
    for without_sea in (trained(), FORMAT_1):
        assert (mapped(without_sea, coast)[:24] == tiny.truth).mean() > 0.99


def test_sea_that_is_as_bright_as_land_in_other_units_is_refused(refused, trained, tiny, twin):
    coast = np.vstack([tiny.pixels, np.tile(tiny.pixels[:, :10] / 100, (5, 3, 1))])
    model = trained(INPUT=twin(coast)["INPUT"])
    assert "100 times" in refused("predict", **twin(coast * 100), MODEL=model)


def test_a_real_scene_takes_its_other_half_and_refuses_an_offset(run, refused, twin, tmp_path):
    scene, model = read_raster(SAMPLE / "scene.tif"), tmp_path / "west.json"
    plots = memory_layer([(box(20, 10, 5, 5), 1), (box(90, 30, 5, 5), 2)])
    west = twin(scene[:, :72])["INPUT"]
    run("train", INPUT=west, TRAINING=plots, CLASS_FIELD="class", PREPROCESS="pca", MODEL=model)
    assert read_raster(run("predict", **twin(scene[:, 72:]), MODEL=model)["OUTPUT"]).all()
    assert "plus 1,000" in refused("predict", **twin(scene[:, 72:] + 1000), MODEL=model)


def test_a_format_1_model_checks_units_and_cannot_adjust(refused, mapped, tiny, twin):
    for factor in (1e-4, 0.01, 100.0):
        assert "different scale" in refused("predict", **twin(tiny.pixels * factor), MODEL=FORMAT_1)
    assert mapped(FORMAT_1, tiny.pixels * 0.4).all()
    assert mapped(FORMAT_1, tiny.pixels * 100.0, IF_UNLIKE="map").all()
    message = refused("predict", **twin(tiny.pixels), MODEL=FORMAT_1, IF_UNLIKE="adjust")
    assert "Train it again" in message


def test_the_image_is_surveyed_only_for_a_saved_model(run, tiny, tmp_path, monkeypatch):
    monkeypatch.delattr(matching, "survey")
    classes = read_raster(run("classify", **tiny.quick, OUTPUT=tmp_path / "map.tif")["OUTPUT"])
    assert (classes == tiny.truth).all()


def test_envis_reflectance_factor_is_honoured(run, refused, mapped, trained, tiny, twin, tmp_path):
    scaled = envi(tmp_path / "a.img", tiny.pixels, "Reflectance Scale Factor = 10000")
    halved = envi(tmp_path / "b.img", tiny.pixels // 2, "reflectance scale factor = 5000.0")
    model = trained(INPUT=write_raster(tmp_path / "fractions.tif", tiny.pixels / 1e4))
    assert (mapped(model, tiny.pixels, INPUT=scaled) == tiny.truth).all()

    model = trained(INPUT=scaled)
    for scene in (scaled, halved):
        assert (mapped(model, tiny.pixels, INPUT=scene) == tiny.truth).all()
    for without_factor in (tiny.pixels / 1e4, tiny.pixels):
        assert (mapped(model, without_factor) == tiny.truth).all()
    assert "plus 1,000" in refused("predict", **twin(tiny.pixels + 1000), MODEL=model)
    # A script that reads the file with GDAL knows of no factor.
    assert (read_model(model).fit.apply(tiny.pixels).classes + 1 == tiny.truth).all()
    inputs = tiny.inputs | {"INPUT": scaled, "OUTPUT": tmp_path / "few.tif"}
    assert set(band_facts(run("selectbands", **inputs)["OUTPUT"], gdal.Band.GetScale)) == {1e-4}


def test_a_copys_envi_metadata_gives_wavelengths_and_bad_bands(trained, tiny):
    keys = {"wavelength": LISTED, "wavelength_units": "Micrometers", "BBL": "{1,1,0.0,1,1,1}"}
    saved = read_model(trained(INPUT=with_envi_keys(tiny.scene, **keys)))
    assert [band.wavelength for band in saved.bands] == [450, 550, 850, 1600, 2200]


def test_a_format_1_model_reads_no_more_metadata_than_it_did(mapped, tiny, tmp_path):
    model = format_1_with(tmp_path, "wavelength", range(400, 1000, 100))
    expected = mapped(model, tiny.pixels)
    for scene in (
        envi(tmp_path / "a.img", tiny.pixels, "reflectance scale factor = 10000"),
        with_envi_keys(tiny.scene, wavelength=LISTED, reflectance_scale_factor="100"),
    ):
        assert (mapped(model, tiny.pixels, INPUT=scene) == expected).all()


def test_a_format_1_model_misses_the_gains_that_gdal_misses(mapped, tiny, tmp_path):
    late = "notes = {" + "x" * 12_000 + "}", "data gain values = {0.01,0.01,0.01,0.01,0.01,0.01}"
    scene = envi(tmp_path / "long.img", tiny.pixels, *late)
    try:
        (gain,) = {scale or 1 for scale in band_facts(scene, gdal.Band.GetScale)}
    except HyperpursuitError:  # so version 1.0 made nothing of the file
        gain = 0.01
    scene = envi(tmp_path / "stored.img", tiny.pixels / gain, *late)
    assert (mapped(FORMAT_1, tiny.pixels, INPUT=scene) == mapped(FORMAT_1, tiny.pixels)).all()
