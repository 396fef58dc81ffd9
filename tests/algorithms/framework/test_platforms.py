"""What differs on Windows, macOS and QGIS 4, simulated, and sharing a process with others."""

import errno
import os
import platform
import re
import subprocess
import sys
from pathlib import Path

import pytest
from osgeo import gdal
from qgis.core import (
    QgsApplication,
    QgsCategorizedSymbolRenderer,
    QgsCoordinateReferenceSystem,
    QgsFillSymbol,
    QgsProject,
    QgsRasterLayer,
    QgsRasterRange,
    QgsRendererCategory,
    QgsVectorLayer,
)

from hyperpursuit.algorithms.framework import mapping
from hyperpursuit.algorithms.framework.command import command_line
from hyperpursuit.core.numerics import blas

from builders import CRS, read_raster, write_layer, write_raster


def create(name):
    return QgsApplication.processingRegistry().createAlgorithmById(f"hyperpursuit:{name}")


def test_qgis_4_is_told_the_same_raster_formats():
    provider = QgsApplication.processingRegistry().providerById("hyperpursuit")
    assert provider.supportedOutputRasterLayerExtensions() == ["tif", "tiff"]
    formats = provider.supportedOutputRasterLayerFormatAndExtensions()
    assert formats == [("GTiff", "tif"), ("GTiff", "tiff")]


@pytest.fixture
def all_files_open(monkeypatch):
    def rename(source, _):
        raise PermissionError(errno.EACCES, "used by another process", str(source))

    monkeypatch.setattr(os, "rename", rename)


def test_an_open_map_is_refused_before_any_work(run, refused, tiny, tmp_path, all_files_open):
    (output := tmp_path / "map.tif").write_text("earlier")
    assert "map.tif is open in QGIS" in refused("classify", **tiny.quick, OUTPUT=output)
    assert (run.log, output.read_text()) == ("", "earlier")


def test_an_open_geopackage_takes_a_layer(run, tiny, tmp_path, all_files_open):
    path = write_layer(tmp_path / "open.gpkg", QgsVectorLayer(str(tiny.training)))
    output = f"{path}|layername=checked"
    assert run("checktraining", **tiny.inputs, OUTPUT=output)["OUTPUT"] == output


@pytest.mark.parametrize("form", ['HDF5:"{}"://Band1', 'NETCDF:"{}":Band1'])
def test_a_subdataset_is_not_taken_for_a_path(run, refused, tiny, tmp_path, monkeypatch, form):
    cube = tmp_path / "cube.nc"
    write_raster(cube, tiny.truth.astype("u2"), driver="netCDF", options=["FORMAT=NC4"])

    def as_on_windows(method):
        def checked(path, *arguments, **options):
            if '"' in str(path):
                raise OSError(errno.EINVAL, "The filename is incorrect", str(path))
            return method(path, *arguments, **options)

        return checked

    for name in ("resolve", "stat"):
        monkeypatch.setattr(Path, name, as_on_windows(getattr(Path, name)))
    given = {"INPUT": form.format(cube), "REFERENCE_RASTER": form.format(cube)}
    assert run("assess", **given, REPORT=tmp_path / "a.html")["OVERALL_ACCURACY"] == 1
    assert "would overwrite" in refused("assess", **given, REPORT=cube)


@pytest.mark.parametrize(
    ("system", "prefix", "launcher", "quote"),
    [
        ("Windows", "QGIS 3.34/apps/qgis-ltr", "QGIS 3.34/bin/qgis_process-qgis-ltr.bat", '"'),
        (
            "Darwin",
            "My QGIS.app/Contents/MacOS",
            "My QGIS.app/Contents/MacOS/bin/qgis_process",
            "'",
        ),
    ],
)
def test_the_command_has_this_systems_launcher(
    run, tmp_path, monkeypatch, system, prefix, launcher, quote
):
    monkeypatch.setattr(platform, "system", lambda: system)
    monkeypatch.setattr(QgsApplication, "prefixPath", lambda: str(tmp_path / prefix))
    assert command_line(create("sample"), {}, run.context).startswith("qgis_process run")
    (path := tmp_path / launcher).parent.mkdir(parents=True)
    path.touch()
    assert command_line(create("sample"), {}, run.context).startswith(f"{quote}{path}{quote} run")


def test_changes_to_layers_do_not_reach_a_run_that_has_started(run, tiny, tmp_path):
    image, samples = QgsRasterLayer(str(tiny.scene)), QgsVectorLayer(str(tiny.training))
    QgsProject.instance().addMapLayers([image, samples])
    category = QgsRendererCategory(1, QgsFillSymbol.createSimple({}), "Water")
    samples.setRenderer(QgsCategorizedSymbolRenderer("class", [category]))
    output, algorithm = str(tmp_path / "map.tif"), create("classify")
    values = tiny.quick | {"INPUT": image.id(), "TRAINING": samples.id(), "OUTPUT": output}
    assert algorithm.prepare(values, run.context, run.feedback)

    image.dataProvider().setUserNoDataValue(1, [QgsRasterRange(0, 65535)])
    image.setCrs(QgsCoordinateReferenceSystem("EPSG:3857"))
    samples.setCrs(QgsCoordinateReferenceSystem("EPSG:4326"))
    samples.renderer().updateCategoryLabel(0, "Changed")
    algorithm.runPrepared(values, run.context, run.feedback)
    algorithm.postProcess(run.context, run.feedback)

    assert (read_raster(output) == tiny.truth).all()
    assert QgsRasterLayer(output).crs().authid() == CRS
    assert gdal.Info(output, format="json")["bands"][0]["categories"][1] == "Water"


def test_blas_is_held_back_only_while_an_image_is_worked_on(run, tiny, tmp_path, monkeypatch):
    counts = [4]
    monkeypatch.setattr(blas, "_controls", lambda: (lambda: counts[-1], counts.append))
    run("split", INPUT=tiny.training, CLASS_FIELD="class", TRAINING="memory:", VALIDATION="memory:")
    run("sample", INPUT=write_raster(tmp_path / "a.tif", tiny.truth.astype("u1")), OUTPUT="memory:")
    assert counts == [4]
    run("classify", **tiny.quick, OUTPUT=tmp_path / "map.tif")
    assert counts == [4, *[1] * (len(counts) - 2), 4]


def test_the_log_says_when_numpy_has_no_blas(run, tiny, tmp_path, monkeypatch):
    run("classify", **tiny.quick, OUTPUT=tmp_path / "map.tif")
    assert "BLAS" not in run.log
    monkeypatch.setattr(mapping, "has_blas", lambda: False)
    run("classify", **tiny.quick, OUTPUT=tmp_path / "map.tif")
    assert run.log.count("without BLAS") == 1


def test_numpy_does_not_bind_to_gsl_and_pythons_flags_are_never_set():
    script = """if True:
        import ctypes, os, sys, hyperpursuit
        ctypes.CDLL("libgslcblas.so.0", os.RTLD_GLOBAL)
        del sys.setdlopenflags
        hyperpursuit._load_numpy_with_its_own_blas()
        import numpy
    """
    done = subprocess.run(
        [sys.executable, "-c", script], env=os.environ | {"LD_DEBUG": "bindings"},
        capture_output=True, text=True, check=True,
    )  # fmt: skip
    [library] = re.findall(r"_multiarray_umath\S* \S+ to (\S+) .*`cblas_dgemm'", done.stderr)
    assert "gsl" not in Path(library).resolve().name


def test_nothing_is_loaded_ahead_where_gsl_is_absent():
    script = """if True:
        import pathlib, hyperpursuit
        hyperpursuit._load_numpy_with_its_own_blas()
        print(pathlib.Path("/proc/self/maps").read_text())
    """
    assert "_multiarray" not in subprocess.check_output([sys.executable, "-c", script], text=True)
