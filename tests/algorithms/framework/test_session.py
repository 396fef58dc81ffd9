"""Life in one QGIS: reloading, repeated runs, two at once, and what is left behind."""

import gc
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from osgeo import gdal, ogr
from qgis.core import QgsApplication

from builders import read_raster


def global_state():
    options = ("GTIFF_DIRECT_IO", "GDAL_ONE_BIG_READ", "GDAL_NUM_THREADS", "GDAL_PAM_ENABLED")
    return (
        [gdal.GetConfigOption(option) for option in options],
        (gdal.GetUseExceptions(), ogr.GetUseExceptions(), gdal.GetCacheMax()),
        [thread for thread in threading.enumerate() if not thread.daemon],
    )


def test_unloading_leaves_nothing_and_loading_again_works(plugin):
    registry = QgsApplication.processingRegistry()
    before = {algorithm.id() for algorithm in registry.algorithms()}
    plugin.unload()
    assert not [each for each in registry.algorithms() if each.id().startswith("hyperpursuit")]
    plugin.initProcessing()
    plugin.initGui()
    assert {algorithm.id() for algorithm in registry.algorithms()} == before


def test_loading_the_plugin_imports_nothing_heavy():
    script = "import sys, hyperpursuit.plugin; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"scipy.linalg", "scipy.optimize", "scipy.ndimage", "scipy.special"} & set(loaded)


@pytest.mark.parametrize("exceptions", [False, True])
def test_runs_leave_gdal_as_it_was_and_no_file_open(run, refused, tiny, tmp_path, exceptions):
    (gdal.UseExceptions if exceptions else gdal.DontUseExceptions)()
    try:
        before = global_state()
        for _ in range(2):
            run("classify", **tiny.quick, OUTPUT=tmp_path / "map.tif")
            refused("classify", **tiny.quick, OUTPUT=tmp_path / "map.tif", BANDS="99")
        assert global_state() == before
    finally:
        gdal.DontUseExceptions()
    run.context.temporaryLayerStore().removeAllMapLayers()
    gc.collect()
    opened = [link.resolve() for link in Path("/proc/self/fd").glob("*")]
    assert not [path for path in opened if tmp_path in path.parents and path.suffix == ".tif"]


def test_runs_at_once_give_the_map_of_a_run_alone(run, tiny, tmp_path):
    def classify(number):
        results = type(run)()("classify", **tiny.quick, OUTPUT=tmp_path / f"map{number}.tif")
        return read_raster(results["OUTPUT"])

    before, alone = global_state(), classify(0)
    with ThreadPoolExecutor(3) as pool:
        maps = list(pool.map(classify, [1, 2, 3]))
    assert all((each == alone).all() for each in maps)
    assert global_state() == before
