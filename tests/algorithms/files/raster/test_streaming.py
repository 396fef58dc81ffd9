"""Results do not depend on how the pixels were cut up, ordered or measured."""

import errno
import gc
import io
import threading
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import numpy as np
import pytest
from osgeo import gdal
from qgis.core import QgsCoordinateReferenceSystem, QgsRasterLayer

from hyperpursuit.algorithms.files import workers
from hyperpursuit.algorithms.files.maps.map_survey import MapTally
from hyperpursuit.algorithms.files.model_file import read_model
from hyperpursuit.algorithms.files.raster import decoded, raster_file, scratch
from hyperpursuit.algorithms.files.raster import layout as raster_layout
from hyperpursuit.algorithms.files.raster.bands import describe_bands
from hyperpursuit.algorithms.files.raster.grid import Grid
from hyperpursuit.algorithms.files.raster.ground_area import PixelAreas
from hyperpursuit.algorithms.files.raster.layout import Layout
from hyperpursuit.algorithms.files.raster.raster_file import RasterFile
from hyperpursuit.algorithms.files.raster.raster_input import RasterInput
from hyperpursuit.algorithms.files.raster.scene import RasterScene
from hyperpursuit.algorithms.files.write.raster_output import RasterWriter
from hyperpursuit.core.grid.scene import Block, for_one_reading
from hyperpursuit.core.grid.windows import Window, tiles
from hyperpursuit.core.model import Model

from builders import CRS, GEOTRANSFORM, box, memory_layer, read_raster, write_layer, write_raster
from raster_tools import QUICK, translate

SHAPE = (70, 90)
PLOTS = [(box(row, 30 * k + 9, 4, 5), k + 1) for k in range(3) for row in (5, 30, 55)]
SMALL_TILES = ["TILED=YES", "BLOCKXSIZE=16", "BLOCKYSIZE=16"]


@pytest.fixture
def pixels():
    """Classes that overlap, so that any change to the arithmetic shows in the map."""
    random = np.random.default_rng(1)
    truth = np.tile(np.repeat([0, 1, 2], 30), (SHAPE[0], 1))
    values = random.normal(2000, 80, (3, 8))[truth] + random.normal(0, 150, (*SHAPE, 8))
    values[40:44, 20:70] = 0
    return values.astype(np.uint16)


@pytest.fixture
def inputs(pixels, tmp_path):
    return QUICK | {
        "INPUT": write_raster(tmp_path / "scene.tif", pixels, options=["BLOCKYSIZE=1"]),
        "TRAINING": write_layer(tmp_path / "plots.gpkg", memory_layer(PLOTS)),
        "CLASS_FIELD": "class",
        "OUTPUT": tmp_path / "map.tif",
    }


@pytest.fixture
def mapped(run, inputs):
    return lambda **changes: read_raster(run("classify", **inputs | changes)["OUTPUT"])


def grid_of(shape):
    return Grid(shape, GEOTRANSFORM, QgsCoordinateReferenceSystem(CRS))


@pytest.mark.parametrize("spatial", ["none", "echo", "smooth"])
def test_windows_threads_and_scratch_change_nothing(mapped, inputs, tmp_path, monkeypatch, spatial):
    expected = mapped(SPATIAL=spatial)
    tiled = translate(tmp_path / "tiled.tif", inputs["INPUT"], creationOptions=SMALL_TILES)
    monkeypatch.setattr(scratch, "MOST_IN_MEMORY", 0)
    for scene, window_pixels, threads in [
        (inputs["INPUT"], 1, 1),
        (inputs["INPUT"], 700, 5),
        (tiled, 600, 3),
    ]:
        monkeypatch.setattr(raster_layout, "WINDOW_PIXELS", window_pixels)
        monkeypatch.setattr(RasterFile, "threads", lambda *_, count=threads: count)
        assert (mapped(INPUT=scene, SPATIAL=spatial) == expected).all()


@pytest.mark.parametrize("spatial", ["none", "echo", "smooth"])
def test_the_map_is_the_model_applied_to_the_whole_array(
    mapped, pixels, tmp_path, monkeypatch, spatial
):
    monkeypatch.setattr(Model, "tile", 48)
    found = mapped(SPATIAL=spatial, MODEL=tmp_path / "model.json")
    classes = read_model(tmp_path / "model.json").fit.apply(pixels, pixels.any(axis=2)).classes
    assert (found == classes + 1).mean() >= (1 if spatial == "none" else 0.995)


def test_feature_order_changes_nothing(mapped):
    automatic = dict.fromkeys(QUICK, "auto")
    shuffled = [PLOTS[index] for index in np.random.default_rng(0).permutation(len(PLOTS))]
    assert (mapped(TRAINING=memory_layer(shuffled), **automatic) == mapped(**automatic)).all()


@pytest.mark.parametrize(
    ("unit", "options"), [(1e-9, {}), (1e5, {}), (1e-4, dict.fromkeys(QUICK, "auto"))]
)
def test_the_unit_changes_nothing(mapped, pixels, tmp_path, unit, options):
    scaled = write_raster(tmp_path / "scaled.tif", (pixels * unit).astype("f4"))
    assert (mapped(INPUT=scaled, **options) == mapped(**options)).mean() > 0.999


@pytest.mark.parametrize("spatial", ["none", "echo"])
def test_only_what_is_inside_the_mask_is_read(run, mapped, inputs, tmp_path, monkeypatch, spatial):
    whole = mapped(SPATIAL=spatial, MODEL=tmp_path / "model.json")
    windows, read = [], RasterFile.read
    monkeypatch.setattr(raster_layout, "WINDOW_PIXELS", 1)
    monkeypatch.setattr(RasterFile, "read", lambda f, w, n: windows.append(w) or read(f, w, n))
    mask = memory_layer([(box(10, 20, 10, 20), 1), (box(50, 30, 6, 40), 1)])
    files = {name: inputs[name] for name in ("INPUT", "OUTPUT")}
    run("predict", **files, MODEL=tmp_path / "model.json", MASK=mask, CONFIDENCE=tmp_path / "c.tif")
    inside = np.zeros(SHAPE, bool)
    inside[10:20, 20:40] = inside[50:56, 30:70] = True
    found = read_raster(inputs["OUTPUT"])
    assert ((found != 0) == inside).all()
    assert (np.isfinite(read_raster(tmp_path / "c.tif")) == inside).all()
    assert (found == whole)[inside].mean() >= (1 if spatial == "none" else 0.8)
    assert all(inside[window.slices].any() and window.width == 50 for window in windows)


def test_a_mask_over_nodata_alone_is_refused(refused, inputs):
    mask = memory_layer([(box(41, 30, 2, 9), 1)])
    assert "inside MASK is nodata" in refused("classify", **inputs, MASK=mask)


def test_samples_are_read_only_under_the_features(run, inputs, tmp_path, monkeypatch):
    rows, read = set(), RasterFile.read
    monkeypatch.setattr(raster_layout, "WINDOW_PIXELS", 1)
    monkeypatch.setattr(RasterFile, "read", lambda f, w, n: rows.add(w.row) or read(f, w, n))
    samples = {name: inputs[name] for name in ("INPUT", "TRAINING", "CLASS_FIELD")}
    run("separability", **samples, TABLE=tmp_path / "pairs.csv")
    assert rows == {first + step for first in (5, 30, 55) for step in range(4)}


def test_two_runs_at_once_agree_and_leave_gdal_as_it_was(run, mapped, inputs, tmp_path):
    def settings():
        options = map(gdal.GetConfigOption, ("GTIFF_DIRECT_IO", "GDAL_ONE_BIG_READ"))
        return gdal.GetUseExceptions(), gdal.GetCacheMax(), *options

    def classify(name):
        return read_raster(
            type(run)()("classify", **inputs | {"OUTPUT": tmp_path / name})["OUTPUT"]
        )

    before, expected = settings(), mapped()
    with ThreadPoolExecutor(2) as pool:
        assert all((found == expected).all() for found in pool.map(classify, ["a.tif", "b.tif"]))
    assert settings() == before


def test_threads_follow_the_settings_and_the_memory_budget(monkeypatch):
    monkeypatch.setattr(workers, "QThread", SimpleNamespace(idealThreadCount=lambda: 64))
    for setting, most, expected in [(-1, 0, 64), (3, -1, 3), (8, 5, 5)]:
        monkeypatch.setattr(workers, "QgsApplication", SimpleNamespace(maxThreads=setting.__int__))
        assert workers.thread_count(1, most) == expected
    assert workers.thread_count(workers.MEMORY_BUDGET) == 2


@pytest.mark.parametrize("block", [(1, 9000), (28, 9000), (256, 256), (512, 512), (9000, 9000)])
@pytest.mark.parametrize("pixel_bytes", [1, 20, 1700])
def test_windows_are_bounded_and_made_of_whole_blocks(block, pixel_bytes):
    rows, columns = Layout(block, pixel_bytes, False, True).window_size((9000, 9000))
    assert rows * columns * pixel_bytes <= raster_layout.LARGEST_WINDOW_BYTES
    assert columns % block[1] == 0
    assert rows % block[0] == 0 or block[0] * block[1] * pixel_bytes > 2**26


@pytest.mark.parametrize("size", [(7, 700), (100, 90), (512, 512)])
def test_the_writer_takes_windows_of_any_shape(tmp_path, size):
    shape, extent = (600, 700), Window(30, 270, 400, 300)
    values = np.random.default_rng(0).random((*shape, 2), np.float32)
    with RasterWriter(
        tmp_path / "out.tif", grid_of(shape), 2, np.float32, np.nan, extent
    ) as writer:
        for part in (window.intersection(extent) for window in tiles(shape, size)):
            if part.height and part.width:
                writer.write(part, values[part.slices])
    expected = np.full_like(values, np.nan)
    expected[extent.slices] = values[extent.slices]
    np.testing.assert_array_equal(read_raster(tmp_path / "out.tif"), expected)


@pytest.mark.parametrize("most_in_memory", [0, 10**9])
def test_scratch_gives_back_any_window(monkeypatch, most_in_memory):
    monkeypatch.setattr(scratch, "MOST_IN_MEMORY", most_in_memory)
    features = np.random.default_rng(0).random((*SHAPE, 3), np.float32)
    valid = features[..., 0] > 0.2
    extents = [Window(0, 20, SHAPE[0], 30), Window(0, 0, *SHAPE)]
    with scratch.scratch_space(extents, 3) as (strip, space):
        for window in list(tiles(SHAPE, (30, 40)))[:-1]:
            for each in (strip, space):
                each.write(window, Block(features[window.slices], valid[window.slices]))
        assert (strip.read(extents[0]).pixels == features[:, 20:50]).all()
        features[60:, 80:], valid[60:, 80:] = 0, False
        for window in (Window(0, 0, *SHAPE), Window(25, 35, 45, 55)):
            found = space.read(window)
            assert (found.pixels == features[window.slices]).all()
            assert (found.valid == valid[window.slices]).all()


def test_free_space_is_measured_once_a_large_scratch_file_is_gone(monkeypatch):
    file = io.BytesIO()
    monkeypatch.setattr(scratch, "SLOW_TO_FREE", 0)
    monkeypatch.setattr(scratch, "_file_for", lambda _: file)
    with scratch.scratch_space([Window(0, 0, 2, 2)], 1):
        assert not file.closed
    assert scratch.free_bytes() > 0
    assert file.closed


def test_scratch_takes_room_for_its_extent_alone():
    extent, file = Window(5000, 7000, 3, 4), io.BytesIO()
    space, features = (
        scratch.Scratch(scratch.Place(file, threading.Lock()), extent, 2),
        np.ones((3, 4, 2), np.float32),
    )
    space.write(extent, Block(features, np.ones((3, 4), bool)))
    assert len(file.getvalue()) == 3 * 4 * (2 * 4 + 1)
    around = space.read(Window(4999, 6998, 5, 8))
    assert (around.valid == np.pad(np.ones((3, 4), bool), [(1, 1), (2, 2)])).all()
    assert (around.pixels == around.valid[..., None]).all()
    assert not space.read(Window(0, 0, 2, 2)).valid.any()


def test_the_tally_counts_and_thins_the_map():
    shape, extent = (1300, 900), Window(5, 7, 1290, 800)
    indices = np.random.default_rng(0).integers(-2, 3, shape).astype(np.int16)
    tally = MapTally(PixelAreas(grid_of(shape)), extent, 3)
    for part in (window.intersection(extent) for window in tiles(shape, (100, 500))):
        tally.add(part, indices[part.slices])
    inside = indices[extent.slices]
    assert (tally.summary.thumbnail == inside[::3, ::3]).all()
    assert tally.summary.pixels.tolist() == [(inside == index).sum() for index in (0, 1, 2, -2)]
    assert tally.summary.hectares == pytest.approx(tally.summary.pixels / 100, rel=0.01)


def test_compressed_blocks_are_read_in_slabs_and_leave_the_cache_small(
    mapped, inputs, tmp_path, monkeypatch
):
    expected, options = mapped(SPATIAL="smooth"), [*SMALL_TILES, "COMPRESS=DEFLATE"]
    scene = translate(tmp_path / "packed.tif", inputs["INPUT"], creationOptions=options)
    monkeypatch.setattr(raster_layout, "WINDOW_PIXELS", 100)
    monkeypatch.setattr(raster_file, "CACHE_BYTES", 1)
    assert (mapped(INPUT=scene, SPATIAL="smooth") == expected).all()
    with RasterFile(RasterInput.of(QgsRasterLayer(str(scene)))) as file:
        before, used = gdal.GetCacheUsed(), []
        for window in file.windows():
            file.read(window, range(1, 9))
            used.append(gdal.GetCacheUsed() - before)
    assert 0 < max(used) == used[0]


@pytest.mark.parametrize(
    ("options", "direct"),
    [({}, True), ({"bandList": [2, 5]}, False), ({"scaleParams": [[0, 1, 0, 2]]}, False)],
)
def test_a_vrt_that_takes_pixels_apart_goes_through_the_cache(inputs, tmp_path, options, direct):
    scene = translate(tmp_path / "scene.vrt", inputs["INPUT"], format="VRT", **options)
    with RasterFile(RasterInput.of(QgsRasterLayer(str(scene)))) as file:
        assert (file.layout.block, file.layout.by_pixel, file.layout.cached) == (
            (1, 90),
            direct,
            not direct,
        )


@pytest.mark.parametrize("room", [0, 3, 1000])
def test_training_reads_the_same_through_the_decoded_copy(tmp_path, monkeypatch, room):
    pixels = np.random.default_rng(0).integers(0, 3, (70, 50, 3)).astype(np.uint16)
    path = write_raster(tmp_path / "packed.tif", pixels, options=[*SMALL_TILES, "COMPRESS=LZW"])
    monkeypatch.setattr(raster_layout, "WINDOW_PIXELS", 512)
    monkeypatch.setattr(decoded, "MOST_BYTES", room * 512 * 7)
    with RasterFile(RasterInput.of(QgsRasterLayer(str(path)))) as file:
        scene = RasterScene(file, describe_bands(file))
        for window in [Window(60, 40, 10, 10), Window(5, 9, 30, 33), Window(0, 0, 70, 50)] * 2:
            found = scene.read(window)
            assert (found.pixels == pixels[window.slices]).all()
            assert (found.valid == pixels[window.slices].any(axis=2)).all()
        scene.release()


def test_a_compressed_image_is_decoded_once(mapped, packed, monkeypatch):
    times_read, read = np.zeros(SHAPE, int), RasterFile.read

    def counted(file, window, numbers):
        times_read[window.slices] += 1
        return read(file, window, numbers)

    monkeypatch.setattr(RasterFile, "read", counted)
    mapped(INPUT=packed, SPATIAL="smooth", FIND_FILL=False)
    assert (times_read == 1).all()


def test_one_reading_of_plain_bands_takes_only_its_window(pixels, tmp_path, monkeypatch):
    path = write_raster(tmp_path / "bands.tif", pixels, options=["INTERLEAVE=BAND"])
    file, windows, read = RasterFile(RasterInput.of_file(str(path))), [], RasterFile.read
    scene, window = for_one_reading(RasterScene(file, describe_bands(file))), Window(3, 4, 5, 6)
    monkeypatch.setattr(RasterFile, "read", lambda f, w, n: windows.append(w) or read(f, w, n))
    assert (scene.read(window).pixels == pixels[window.slices]).all()
    assert windows == [window]


@pytest.fixture
def packed(inputs, tmp_path):
    options = [*SMALL_TILES, "COMPRESS=DEFLATE"]
    return translate(tmp_path / "packed.tif", inputs["INPUT"], creationOptions=options)


@pytest.fixture
def scratch_files(monkeypatch):
    """Every scratch file that is made from now on."""
    made, make = [], scratch._file_for
    monkeypatch.setattr(scratch, "MOST_IN_MEMORY", 0)
    monkeypatch.setattr(scratch, "_file_for", lambda size: made.append(make(size)) or made[-1])
    return made


def test_the_decoded_copy_makes_way_for_mapping(mapped, packed, scratch_files, monkeypatch):
    expected = mapped(INPUT=packed, SPATIAL="smooth")
    monkeypatch.setattr(scratch, "free_bytes", lambda: 2**30 * all(f.closed for f in scratch_files))
    assert (mapped(INPUT=packed, SPATIAL="smooth") == expected).all()


def test_a_decoded_copy_that_cannot_be_written_is_done_without(mapped, packed, monkeypatch):
    class Full(io.BytesIO):
        def write(self, _):
            raise OSError(errno.EDQUOT, "Disk quota exceeded")

    expected = mapped(INPUT=packed, SPATIAL="none")
    monkeypatch.setattr(scratch, "_file_for", lambda _: Full())
    assert (mapped(INPUT=packed, SPATIAL="none") == expected).all()


def test_a_refused_run_closes_its_decoded_copy(refused, inputs, packed, scratch_files):
    on_nodata = memory_layer([PLOTS[0], (box(40, 30, 4, 5), 2)])
    gc.disable()
    try:
        refused("classify", **inputs | {"INPUT": packed, "TRAINING": on_nodata})
        assert [file.closed for file in scratch_files] == [True]
    finally:
        gc.enable()


def test_fill_is_warned_of_once_whatever_the_layout(run, mapped, inputs, packed, monkeypatch):
    for scene in (inputs["INPUT"], packed):
        warnings = []
        monkeypatch.setattr(type(run.feedback), "pushWarning", warnings.append)
        mapped(INPUT=scene)
        assert sum("has fill that it does not declare" in each for each in warnings) == 1


def test_no_statistics_are_left_beside_the_image(mapped, qgis_process, inputs, tmp_path):
    mapped()
    qgis_process.run("classify", **inputs)
    qgis_process.run("prepare", INPUTS=inputs["INPUT"], OUTPUT=tmp_path / "prepared.tif")
    assert [path.name for path in tmp_path.glob("scene.*")] == ["scene.tif"]
