"""The code in the Python and Dask guides, run as it stands."""

import re
import runpy
import sys

import dask.array as da
import numpy as np
import pytest
from dask.distributed import Client, LocalCluster
from osgeo import gdal

from hyperpursuit.core import TILE, HyperpursuitError, parse_model

from builders import ROOT, box, memory_layer, read_raster, write_raster
from raster_tools import set_names

NODATA = -32768


def code_blocks(page):
    text = (ROOT / "docs" / "guide" / page).read_text(encoding="utf-8")
    return re.findall(r"```python\n(.*?)```", text, re.DOTALL)


@pytest.fixture(autouse=True)
def gdal_error_mode():
    """The examples switch GDAL's exceptions on, and other tests must not inherit that."""
    was_on = gdal.GetUseExceptions()
    yield
    if not was_on:
        gdal.DontUseExceptions()


@pytest.fixture(scope="module")
def scheduler():
    """Threads of this process, which serialise their tasks and talk over the loopback."""
    private = "127.0.0.1:0"
    with LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        processes=False,
        protocol="tcp://",
        host="127.0.0.1",
        dashboard_address=private,
        worker_dashboard_address=private,
        memory_limit=0,
    ) as cluster:
        yield cluster.scheduler_address


def farmland(path, shape):
    """Noisy fields of three classes, with a hole, fills, a scale and an empty first band."""
    random = np.random.default_rng(0)
    means = random.normal(2000, 60, (3, 6))
    rows, columns = np.indices(shape)
    pixels = means[(rows // 30 + columns // 30) % 3] + random.normal(0, 80, (*shape, 6))
    pixels[..., 0] = pixels[50:60, 60:70, 2] = NODATA
    pixels[-3:, :40, 1:] = 0
    pixels[:3, 70:, 1:] = -9999
    write_raster(path, pixels.astype(np.int16), NODATA)
    dataset = gdal.Open(str(path), gdal.GA_Update)
    for number in range(1, 7):
        dataset.GetRasterBand(number).SetScale(1e-4)
    return path


def test_the_python_examples(monkeypatch):
    monkeypatch.chdir(ROOT)
    names = {}
    exec("\n".join(code_blocks("python.md")), names)
    assert names["accuracy"] > 0.8
    assert min(names["scores"].mean(), names["search"].best_score_) > 0.55


@pytest.mark.filterwarnings("ignore:Sending large graph")
@pytest.mark.parametrize("steps", [("da", "none"), ("da", "echo"), ("kernel", "smooth")])
def test_the_dask_recipes_give_the_plugins_map(run, scheduler, tmp_path, monkeypatch, steps):
    shapes = {"large": (TILE + 7, TILE + 101), "small": (90, 100)}
    scenes = [farmland(tmp_path / f"{name}.tif", shape) for name, shape in shapes.items()]
    plots = [
        (box(30 * row + 5, 30 * column + 5, 8, 8), (7, 20, 300)[(row + column) % 3])
        for row, column in np.ndindex(3, 3)
    ]
    model, script = tmp_path / "model.json", tmp_path / "map_scenes.py"
    training = {"INPUT": scenes[0], "TRAINING": memory_layer(plots), "CLASS_FIELD": "class"}
    run("train", **training, EXTRACT=steps[0], SPATIAL=steps[1], THRESHOLD=2, MODEL=model)
    expected = [
        read_raster(run("predict", INPUT=s, MODEL=model, OUTPUT=s.with_suffix(".a.tif"))["OUTPUT"])
        for s in scenes
    ]

    for_files, for_arrays = code_blocks("dask.md")
    script.write_text(for_files, encoding="utf-8")
    monkeypatch.setattr(sys, "argv", ["", scheduler, *map(str, [model, tmp_path / "out", *scenes])])
    runpy.run_path(str(script), run_name="__main__")
    for name, classes in zip(shapes, expected):
        assert set(np.unique(classes)) == {0, 7, 20, 300, 301}
        assert np.mean(read_raster(tmp_path / f"out/{name}-map.tif").clip(0) == classes) >= 0.999

    names = {}
    exec(for_arrays, names)
    stored = read_raster(scenes[0])[..., 1:]
    image = da.from_array(np.where(stored > 0, stored * 1e-4, np.nan), chunks=200)
    indices = names["map_array"](parse_model(model.read_bytes()).fit, image)
    with Client(scheduler):
        values = np.array([7, 20, 300, 301, 0])[indices.compute()]
    assert np.mean(values == expected[0]) >= 0.999


@pytest.mark.filterwarnings("ignore:Sending large graph")
def test_the_dask_recipe_matches_and_checks_as_predict_does(
    trained, tiny, scheduler, tmp_path, monkeypatch
):
    names = np.array(["blue", "green", "red", "nir", "swir1", "swir2"])
    model = trained(INPUT=set_names(tiny.scene, names))
    shown = np.full((24, 30), 255, np.uint8)
    shown[:2] = 0
    scene = write_raster(tmp_path / "other.tif", tiny.pixels[..., ::-1] + 1000)
    file = gdal.Open(str(set_names(scene, names[::-1])), gdal.GA_Update)
    file.CreateMaskBand(gdal.GMF_PER_DATASET)
    file.GetRasterBand(1).GetMaskBand().WriteArray(shown)
    del file
    monkeypatch.setattr(sys, "argv", ["", scheduler, *map(str, [model, tmp_path / "out", scene])])

    def run_recipe(choice):
        script = tmp_path / f"{choice}.py"
        script.write_text(code_blocks("dask.md")[0].replace('"stop"', repr(choice)), "utf-8")
        runpy.run_path(str(script), run_name="__main__")

    with pytest.raises(HyperpursuitError, match="plus 1,000"):
        run_recipe("stop")
    assert not list((tmp_path / "out").iterdir())
    run_recipe("adjust")
    expected = np.where(shown, tiny.truth, -9999)
    np.testing.assert_array_equal(read_raster(tmp_path / "out/other-map.tif"), expected)
