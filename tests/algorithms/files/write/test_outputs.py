"""Outputs appear whole or not at all, and never replace an input."""

import errno
import os
import resource
from contextlib import contextmanager

import pytest
from osgeo import gdal

from hyperpursuit.algorithms.files.write import raster_output

from builders import box, memory_layer, read_raster, read_rows, write_layer, write_raster


def contents(folder):
    return {path.name: path.is_file() and path.read_bytes() for path in folder.iterdir()}


@pytest.fixture
def earlier(tiny, tmp_path):
    """The parameters of a run whose outputs all exist already, in the folder `out`."""
    (folder := tmp_path / "out").mkdir()
    for name in ("map.tif", "map.qml", "map.tif.aux.xml", "map.tif.ovr", "model.json"):
        (folder / name).write_text(f"earlier {name}")
    return {**tiny.quick, "OUTPUT": folder / "map.tif", "MODEL": folder / "model.json"}


def test_a_rerun_replaces_outputs_and_stale_side_files(run, earlier, tiny):
    run("classify", **earlier)
    files = contents(earlier["OUTPUT"].parent)
    assert set(files) == {"map.tif", "map.qml", "map.tif.aux.xml", "model.json"}
    assert not any(data.startswith(b"earlier") for data in files.values())
    assert (read_raster(earlier["OUTPUT"]) == tiny.truth).mean() > 0.9


def test_a_cancelled_run_changes_nothing(run, refused, earlier):
    before = contents(earlier["OUTPUT"].parent)
    run.feedback.setProgress = run.feedback.pushInfo = lambda _, stop=run.feedback.cancel: stop()
    assert "Cancelled" in refused("classify", **earlier)
    assert contents(earlier["OUTPUT"].parent) == before


@pytest.mark.parametrize("failing_move", range(9))
def test_a_failure_at_any_step_of_publishing_is_undone(refused, earlier, monkeypatch, failing_move):
    before, moves, move = contents(earlier["OUTPUT"].parent), iter(range(99)), os.replace

    def replace(source, destination):
        if next(moves) == failing_move:
            raise OSError(errno.ENOSPC, "No space left on device", str(destination))
        move(source, destination)

    monkeypatch.setattr(os, "replace", replace)
    assert "No space left" in refused("classify", **earlier)
    assert contents(earlier["OUTPUT"].parent) == before


def test_files_that_cannot_be_put_back_are_not_deleted(refused, earlier, monkeypatch):
    folder, move = earlier["OUTPUT"].parent, os.replace

    def replace(source, destination):
        if destination.parent == folder:
            raise OSError(errno.EIO, "Input/output error")
        move(source, destination)

    monkeypatch.setattr(os, "replace", replace)
    refused("classify", **earlier)
    assert [path.read_text() for path in folder.rglob("map.tif") if path.parent.name == "old"] == [
        "earlier map.tif"
    ]


def test_a_layer_is_not_replaced_if_another_output_fails(refused, tiny, tmp_path):
    kept = write_layer(tmp_path / "kept.gpkg", memory_layer([(box(0, 0), 77)]))
    (damaged := tmp_path / "damaged.gpkg").write_text("not a database")
    inputs = {"INPUT": tiny.training, "CLASS_FIELD": "class"}
    assert "damaged.gpkg" in refused("split", **inputs, TRAINING=kept, VALIDATION=damaged)
    assert [row["class"] for row in read_rows(kept)] == [77]
    assert damaged.read_text() == "not a database"


@contextmanager
def disk_with_room_for(n_bytes):
    """A limit on the size of files makes writes fail as they do on a full disk."""
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (n_bytes, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


@pytest.mark.parametrize(
    ("name", "room"), [("a.gpkg", 0.5), ("a.csv", 0.9999), ("a.shp", 0.9999), ("a.geojson", 0.5)]
)
def test_a_full_disk_leaves_an_earlier_layer_as_it_was(run, refused, tmp_path, name, room):
    samples = memory_layer([(box(n, 0), "ab"[n % 2] * 200) for n in range(1000)])
    given = {"INPUT": samples, "CLASS_FIELD": "class", "VALIDATION": "memory:"}
    run("split", **given, TRAINING=tmp_path / name)
    before = contents(tmp_path)
    with disk_with_room_for(int(room * max(map(len, before.values())))):
        message = refused("split", **given, TRAINING=tmp_path / name)
    assert "disk" in message
    assert contents(tmp_path).keys() == before.keys()
    assert len(read_rows(tmp_path / name)) == 700


def test_a_full_disk_leaves_no_partial_file(refused, tmp_path):
    with disk_with_room_for(300_000):
        assert "disk" in refused("sampledata", OUTPUT=tmp_path / "a.tif", TRAINING="memory:")
    assert contents(tmp_path) == {}


@pytest.fixture
def gdal_exceptions():
    """As Processing's own GDAL provider leaves them."""
    gdal.UseExceptions()
    yield
    gdal.DontUseExceptions()


@pytest.mark.filterwarnings("error::pytest.PytestUnraisableExceptionWarning")
def test_a_raster_that_cannot_be_closed_gives_no_traceback(refused, earlier, gdal_exceptions):
    with disk_with_room_for(1000):
        assert "Cannot write map.tif" in refused("classify", **earlier | {"MODEL": None})


def test_a_geopackage_that_cannot_grow_gives_no_traceback(refused, tiny, tmp_path, gdal_exceptions):
    path = write_layer(tmp_path / "a.gpkg", memory_layer([(box(0, 0), "a" * 500_000)]))
    with disk_with_room_for(path.stat().st_size):
        message = refused("checktraining", **tiny.inputs, OUTPUT=f"{path}|layername=checked")
    assert "Cannot add a layer" in message
    assert len(read_rows(path)) == 1


@pytest.mark.parametrize("room", [0, 100])
def test_class_names_that_did_not_fit_on_the_disk_fail_the_run(refused, earlier, monkeypatch, room):
    before, check = contents(earlier["OUTPUT"].parent), raster_output._check_side_file

    def cut_short(raster, is_needed):
        os.truncate(f"{raster}.aux.xml", room)
        check(raster, is_needed)

    monkeypatch.setattr(raster_output, "_check_side_file", cut_short)
    assert "Cannot write map.tif.aux.xml" in refused("classify", **earlier)
    assert contents(earlier["OUTPUT"].parent) == before


def test_an_input_is_never_overwritten(refused, tiny, tmp_path):
    os.link(tiny.scene, tmp_path / "linked.tif")
    gdal.BuildVRT(str(tmp_path / "inner.vrt"), [str(tiny.scene)])
    gdal.BuildVRT(str(tmp_path / "outer.vrt"), [str(tmp_path / "inner.vrt")])
    envi = write_raster(tmp_path / "envi.img", tiny.pixels, driver="ENVI")
    before = contents(tmp_path)
    for clash in (
        {"OUTPUT": tiny.scene},
        {"OUTPUT": tmp_path / ".." / tmp_path.name / "scene.tif"},
        {"OUTPUT": tmp_path / "linked.tif"},
        {"INPUT": tmp_path / "outer.vrt", "OUTPUT": tiny.scene},
        {"INPUT": envi, "MODEL": tmp_path / "envi.hdr"},
        {"REPORT": tiny.training},
    ):
        parameters = {**tiny.quick, "OUTPUT": tmp_path / "map.tif", **clash}
        assert "would overwrite" in refused("classify", **parameters), clash
    assert contents(tmp_path).keys() == before.keys()


@pytest.mark.parametrize("name", ["samples.gpkg", "other.gpkg", "samples.shp", "samples.csv"])
def test_a_vector_input_is_never_overwritten(refused, tmp_path, name):
    path = write_layer(tmp_path / name, memory_layer([(box(0, 0), 1)]), "samples")
    outputs = {"TRAINING": path, "VALIDATION": "memory:"}
    assert "would overwrite" in refused("split", INPUT=path, CLASS_FIELD="class", **outputs)


def test_a_shapefile_keeps_its_table(refused, tmp_path):
    path = write_layer(tmp_path / "samples.shp", memory_layer([(box(0, 0), 1)]))
    outputs = {"TRAINING": path.with_suffix(".dbf"), "VALIDATION": "memory:"}
    assert "would overwrite" in refused("split", INPUT=path, CLASS_FIELD="class", **outputs)


@pytest.mark.parametrize(
    ("outputs", "message"),
    [
        ({"OUTPUT": "a.tif", "CONFIDENCE": "a.tif"}, "OUTPUT and CONFIDENCE would both"),
        ({"OUTPUT": "a.tif", "CONFIDENCE": "a.tiff"}, "OUTPUT and CONFIDENCE"),
        ({"OUTPUT": "missing/a.tif"}, "folder does not exist"),
        ({"OUTPUT": "scene.tif/a.tif"}, "cannot write"),
        ({"OUTPUT": "folder.tif"}, "it is a folder"),
        ({"OUTPUT": "a.png"}, "extension .tif"),
    ],
)
def test_bad_paths_are_refused_before_any_work(run, refused, tiny, tmp_path, outputs, message):
    (tmp_path / "folder.tif").mkdir()
    before = contents(tmp_path).keys()
    paths = {name: tmp_path / path for name, path in outputs.items()}
    assert message in refused("classify", **tiny.quick, **paths)
    assert (run.log, contents(tmp_path).keys()) == ("", before)


def test_a_raster_without_an_extension_gets_one(run, tiny, tmp_path):
    output = run("classify", **tiny.quick, OUTPUT=tmp_path / "map")["OUTPUT"]
    assert output == str(tmp_path / "map.tif")
    assert (read_raster(output) == tiny.truth).all()


def test_the_refusal_names_the_input_and_not_its_side_file(refused, tiny):
    tiny.scene.with_suffix(".qml").write_text("<qgis/>")
    tiny.scene.with_suffix(".tif.aux.xml").write_text("<PAMDataset/>")
    assert f"overwrite {tiny.scene}, " in refused("classify", **tiny.quick, OUTPUT=tiny.scene)


@pytest.mark.parametrize("style", [False, b"<qgis/>"])
@pytest.mark.parametrize(
    ("algorithm", "name"),
    [
        ("classify", "training.tif"),
        ("classify", "scene.tiff"),
        ("checktraining", "training.shp"),
        ("checktraining", "training.geojson"),
    ],
)
def test_an_output_named_like_an_input_leaves_its_style(run, tiny, algorithm, name, style):
    output = tiny.scene.with_name(name)
    qml = output.with_suffix(".qml")
    if style:
        qml.write_bytes(style)
    for _ in range(2):
        run(algorithm, **tiny.quick, OUTPUT=output)
        assert output.exists()
        assert (qml.exists() and qml.read_bytes()) == style
        assert "OUTPUT is saved without its style" in run.log


def test_a_styled_layer_is_written_without_python_warnings(run, tiny, tmp_path, recwarn):
    run("checktraining", **tiny.inputs, OUTPUT=tmp_path / "checked.gpkg")
    assert [str(warning.message) for warning in recwarn] == []
