"""Bad rasters get one clear message, and nothing is lost."""

import errno
import io
import os
import resource
import shutil
import threading
from types import SimpleNamespace

import numpy as np
import pytest
from osgeo import gdal
from qgis.core import QgsRasterLayer

from hyperpursuit.algorithms.files.raster import bands, scratch
from hyperpursuit.core.errors import HyperpursuitError
from hyperpursuit.core.grid.scene import Block
from hyperpursuit.core.grid.windows import Window

from builders import read_raster, write_raster
from raster_tools import QUICK, translate


@pytest.fixture
def failure(refused, tiny, tmp_path):
    """The message of a failed run, which must leave the folder and an earlier map as they were."""

    def classify(**changes):
        earlier = tmp_path / "map.tif"
        earlier.write_bytes(b"earlier")
        before = {path for path in tmp_path.iterdir() if not path.name.endswith(("-wal", "-shm"))}
        message = refused("classify", **tiny.inputs | QUICK | {"OUTPUT": earlier} | changes)
        assert earlier.read_bytes() == b"earlier"
        assert all(p.name.endswith(("-wal", "-shm")) for p in set(tmp_path.iterdir()) - before)
        return message

    return classify


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("cut.tif", {"creationOptions": ["BLOCKYSIZE=2"]}),
        ("cut.tif", {"creationOptions": ["INTERLEAVE=BAND"]}),
        ("cut.tif", {"creationOptions": ["COMPRESS=DEFLATE", "BLOCKYSIZE=2"]}),
        ("cut.bil", {"format": "ENVI", "creationOptions": ["INTERLEAVE=BIL"]}),
    ],
)
@pytest.mark.parametrize("behind_vrt", [False, True])
def test_a_truncated_raster_is_named(failure, tiny, tmp_path, name, options, behind_vrt):
    cut = translate(tmp_path / name, tiny.scene, **options)
    scene = translate(tmp_path / "cut.vrt", cut, format="VRT") if behind_vrt else cut
    os.truncate(cut, cut.stat().st_size - 400)
    message = failure(INPUT=scene)
    assert "Cannot read cut." in message
    assert "cut short" in message


def test_a_vrt_whose_file_is_gone(failure, tiny, tmp_path):
    part = translate(tmp_path / "part.tif", tiny.scene)
    scene = translate(tmp_path / "scene.vrt", part, format="VRT")
    part.unlink()
    assert "scene.vrt" in failure(INPUT=scene)


def test_a_layer_that_gdal_cannot_read(failure, tmp_path):
    tiles = QgsRasterLayer(f"type=xyz&url={tmp_path.as_uri()}/{{z}}/{{x}}/{{y}}.png", "Base", "wms")
    assert "GDAL cannot read the layer 'Base'" in failure(INPUT=tiles)


@pytest.mark.parametrize("text", ["1-x", "0", "7", "4-2", "1.5", "-3", "1--3", ",", "9" * 5000])
def test_a_mistyped_band_list(failure, text):
    assert "has 6 bands" in failure(BANDS=text)


@pytest.mark.parametrize("text", ["1-3,5", " 5, 1 - 3 ", "1 2 3 5", "1\u20133;5;", "1-3,2,5"])
def test_ways_to_write_a_band_list(text):
    assert bands.band_list(bands.parse_bands(text, 6)) == "1-3,5"


@pytest.mark.parametrize(
    ("pixels", "expected"),
    [
        (np.full((24, 30, 3), (5, 6, 7), "u1"), "No usable band"),
        (np.zeros((24, 30, 3), "u1"), "Every training pixel is nodata"),
        (np.ones((24, 30), "c8"), "complex numbers"),
        (np.ones((24, 30, bands.MAX_BANDS + 1), "u1"), "limit is 2,000"),
    ],
)
def test_rasters_that_cannot_be_classified(failure, tmp_path, pixels, expected):
    assert expected in failure(INPUT=write_raster(tmp_path / "bad.tif", pixels))


def test_a_gap_that_costs_a_class_is_explained(run, tiny, tmp_path):
    pixels = tiny.pixels.copy()
    pixels[:, 20:, 3] = 9
    scene = write_raster(tmp_path / "gap.tif", pixels, nodata=9)
    inputs = tiny.inputs | QUICK | {"INPUT": scene, "OUTPUT": tmp_path / "map.tif"}
    run("classify", **inputs)
    assert "band 4 costs every pixel of class '3'" in run.log
    assert "band 4 costs 33% of gap.tif" in run.log
    assert "train with Bands to use (BANDS) set to 1-3,5-6" in run.log
    run("classify", **inputs, BANDS="1-3,5-6")
    assert (read_raster(inputs["OUTPUT"]) == tiny.truth).all()


def test_too_few_classes_with_data(failure, tiny, tmp_path):
    pixels = tiny.pixels.copy()
    pixels[:, 10:] = 0
    message = failure(INPUT=write_raster(tmp_path / "fill.tif", pixels))
    assert "two classes" in message
    assert "Class '2' is left out, because all of its pixels are nodata" in message


def test_too_little_scratch_space(failure, monkeypatch):
    monkeypatch.setattr(scratch, "MOST_IN_MEMORY", 0)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=10))
    assert "scratch space" in failure(SPATIAL="echo")


def test_a_scratch_disk_that_fills_up():
    class Full(io.BytesIO):
        def write(self, _):
            raise OSError(errno.ENOSPC, "No space left on device")

    block = Block(np.ones((2, 2, 1), "f4"), np.ones((2, 2), bool))
    with pytest.raises(HyperpursuitError, match=r"No space left.*temporary folder"):
        scratch.Scratch(scratch.Place(Full(), threading.Lock()), Window(0, 0, 2, 2), 1).write(
            Window(0, 0, 2, 2), block
        )


# With exceptions on, GDAL 3.6 raises once more while it closes the broken file.
@pytest.mark.filterwarnings("ignore::pytest.PytestUnraisableExceptionWarning")
@pytest.mark.parametrize("exceptions", [gdal.UseExceptions, gdal.DontUseExceptions])
def test_a_full_disk(refused, tiny, tmp_path, exceptions):
    pixels = np.tile(tiny.pixels, (10, 10, 1)) + np.random.default_rng(0).random((240, 300, 6))
    inputs = tiny.inputs | {"INPUT": write_raster(tmp_path / "large.tif", pixels)}
    (folder := tmp_path / "out").mkdir()
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    restore = gdal.UseExceptions if gdal.GetUseExceptions() else gdal.DontUseExceptions
    exceptions()
    resource.setrlimit(resource.RLIMIT_FSIZE, (200_000, limits[1]))
    try:
        message = refused("reduce", **inputs, OUTPUT=folder / "reduced.tif")
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        restore()
    assert "Cannot write reduced.tif" in message
    assert not list(folder.iterdir())


@pytest.mark.parametrize("spatial", ["none", "echo"])
def test_cancel_while_mapping(failure, run, spatial):
    run.feedback.progressChanged.connect(run.feedback.cancel)
    assert "Cancelled" in failure(SPATIAL=spatial)


def test_no_advice_leaves_only_the_height_band_of_a_stack(run, tiny, tmp_path):
    pixels = tiny.pixels.astype(np.float32)
    pixels[5:9, :, :-1] = np.nan
    scene = write_raster(tmp_path / "stack.tif", pixels)
    run("classify", **tiny.quick | {"INPUT": scene}, OUTPUT=tmp_path / "map.tif")
    assert "A gap in bands 1-5" in run.log and "BANDS" not in run.log
