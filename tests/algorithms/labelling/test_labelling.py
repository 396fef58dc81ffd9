"""What the panel does, without the panel. tests/algorithms/test_desktop.py has the clicks."""

import gc
import sys
import threading
import time

import numpy as np
import pytest
from osgeo import gdal
from qgis.core import (
    QgsCoordinateReferenceSystem,
    QgsGeometry,
    QgsPointXY,
    QgsProject,
    QgsRasterLayer,
    QgsRectangle,
    QgsVectorLayer,
)
from qgis.PyQt.QtCore import QCoreApplication

from hyperpursuit.algorithms.labelling import view_map
from hyperpursuit.algorithms.labelling.background import Background
from hyperpursuit.algorithms.labelling.proposals import BATCH, Proposals
from hyperpursuit.algorithms.labelling.sample_layer import new_sample_layer
from hyperpursuit.algorithms.labelling.session import Session
from hyperpursuit.core.errors import HyperpursuitError
from hyperpursuit.core.grid.windows import Window
from hyperpursuit.core.monitor import SILENT

from builders import CRS, SAMPLE, box, memory_layer, point, read_raster, write_raster

PROJECT = QgsProject.instance


def wait(until):
    deadline = time.monotonic() + 120
    while QCoreApplication.processEvents() or not until():
        assert time.monotonic() < deadline
        time.sleep(0.002)


class Bench:
    def __init__(self):
        self.session = Session()
        self.proposals, self.complaints = Proposals(self.session), []
        self.proposals.failed.connect(self.complaints.append)

    def open(self, image, samples, field="class"):
        self.image = QgsRasterLayer(str(image), "image")
        self.layer = (
            samples if isinstance(samples, QgsVectorLayer) else QgsVectorLayer(str(samples))
        )
        PROJECT().addMapLayer(self.image)
        PROJECT().addMapLayer(self.layer)
        self.session.set_image(self.image)
        self.session.set_samples(self.layer, field)
        self.session.set_view(self.image.extent())
        self.samples = self.session.samples
        return self.settled()

    def settled(self):
        wait(lambda: not (self.session.busy or self.proposals.busy))
        return self

    @property
    def classes(self):
        return self.settled().session.classes

    def listed(self):
        return [(each.name, each.n_samples) for each in self.classes]

    def shown(self):
        """The live layer's pixels, as the samples' labels."""
        preview = self.settled().session.preview
        labels = np.array([*preview.map.fitted.labels, 0])
        return labels[read_raster(preview.layer.source())]

    def grow(self, row, column):
        self.proposals.grow_from(QgsGeometry.fromWkt(point(row, column)).asPoint())
        return self.settled().proposals.pending


@pytest.fixture
def bench(monkeypatch):
    raised = []  # in a slot, for which PyQt would abort
    monkeypatch.setattr(sys, "excepthook", lambda _, error, __: raised.append(error))
    PROJECT().clear()
    made = Bench()
    yield made
    made.proposals.close()
    made.session.close()
    PROJECT().clear()
    for error in raised:
        raise error
    assert not [name for name in gdal.ReadDir("/vsimem") or () if "preview" in name]


def test_a_newer_task_cancels_the_older_whose_result_never_arrives():
    results, started = [], threading.Event()
    worker = Background(results.append)

    def endless(monitor):
        started.set()
        while True:
            monitor.check()

    worker.start(endless, results.append)
    started.wait()
    worker.start(lambda _: threading.current_thread(), results.append)
    wait(lambda: not worker.busy)
    worker.close()
    assert len(results) == 1 and results[0] is not threading.main_thread()


def test_the_preview_of_any_view_is_the_map_of_classify(bench, run, tmp_path, monkeypatch):
    inputs = {"INPUT": SAMPLE / "scene.tif", "TRAINING": SAMPLE / "fields.gpkg"}
    run("classify", **inputs, CLASS_FIELD="class_id", OUTPUT=tmp_path / "map.tif")
    made = read_raster(tmp_path / "map.tif")
    monkeypatch.setattr(view_map, "TILE", 60)
    assert np.mean(bench.open(*inputs.values(), "class_id").shown() == made) > 0.98

    session, window = bench.session, Window(50, 30, 40, 70)
    fitted, extent = session.fitted, session.image.grid.coordinates
    session.preview.clear()
    (left, right), (top, bottom) = extent(np.array([50.2, 89.8]), np.array([30.2, 99.8]))
    session.set_view(QgsRectangle(left, bottom, right, top))
    assert np.mean(bench.shown() == made[window.slices]) > 0.98
    assert session.fitted is fitted
    assert session.preview.layer.extent().xMinimum() == extent(50, 30)[0]


@pytest.mark.parametrize(
    "options", [(), ("COMPRESS=LZW", "TILED=YES", "BLOCKXSIZE=16", "BLOCKYSIZE=16")]
)
def test_a_wide_view_is_thinned_and_keeps_nodata(bench, tiny, tmp_path, monkeypatch, options):
    monkeypatch.setattr(view_map, "FULL_PIXELS", 200)
    monkeypatch.setattr(view_map, "THINNED_PIXELS", 80)
    tiny.pixels[6:8], tiny.truth[6:8] = 9, 0
    scene = write_raster(tmp_path / "wide.tif", tiny.pixels, nodata=9, options=options)
    assert (bench.open(scene, tiny.training).shown() == tiny.truth[::3, ::3]).all()
    assert bench.session.preview.layer.extent() == bench.image.extent()
    with pytest.raises(HyperpursuitError, match="outside"):
        bench.grow(-1, 0)
    assert bench.grow(6, 5) is None and bench.complaints == ["The image has no data there."]


def test_confidence_is_that_of_classify(bench, run, tiny, tmp_path):
    run("classify", **tiny.inputs, OUTPUT=tmp_path / "map.tif", CONFIDENCE=tmp_path / "sure.tif")
    bench.open(tiny.scene, tiny.training).session.display(True, True, 1)
    shown = read_raster(bench.settled().session.preview.layer.source())
    np.testing.assert_allclose(shown / 100, read_raster(tmp_path / "sure.tif"), atol=0.02)


@pytest.mark.parametrize("crs", ["EPSG:32616", "EPSG:4326"])
def test_from_an_empty_file_to_a_map_and_back_by_undo(bench, tiny, tmp_path, crs):
    path = tmp_path / "new.gpkg"
    bench.open(tiny.scene, new_sample_layer(path, QgsCoordinateReferenceSystem(crs)))
    for name, column in (("b", 4), ("a", 14), ("c", 24)):
        assert bench.session.preview.layer is None or name == "c"
        bench.samples.add_class(name)
        bench.proposals.set_tolerance(5)
        assert bench.grow(12, column).n_pixels == 240
        bench.proposals.keep(bench.classes[-1])
        bench.settled()
    assert (bench.shown() == np.array(list(" bac"))[tiny.truth]).all()
    assert bench.session.fitted.training.samples.counts.tolist() == [240] * 3
    wait(lambda: len(bench.session.spectra) == 3)
    median = np.median(tiny.pixels[tiny.truth == 1], axis=0)
    np.testing.assert_allclose(bench.session.spectra["b"][1], median, atol=30)

    before = bench.classes
    bench.samples.rename(before[0], "Wet & <deep>")
    bench.samples.recolour(bench.classes[0], "#123456")
    bench.samples.merge(before[1], before[2])
    assert bench.listed() == [("Wet & <deep>", 1), ("c", 2)]
    assert bench.session.preview.layer.renderer().classes()[1].color.name() == "#123456"
    bench.samples.remove(bench.classes[1])
    assert bench.listed() == [("Wet & <deep>", 1)] and bench.session.preview.layer is None
    gc.collect()
    for _ in range(4):
        bench.layer.undoStack().undo()
    assert bench.classes == before

    bench.samples.add_class("not drawn yet")
    assert QgsVectorLayer(str(path)).featureCount() == 0
    bench.samples.save()
    again = bench.open(tiny.scene, path)
    assert again.classes[:3] == before and again.listed()[3] == ("not drawn yet", 0)
    with pytest.raises(HyperpursuitError, match="exists already"):
        new_sample_layer(path, QgsCoordinateReferenceSystem(crs))


def test_numbered_classes_get_names_and_keep_their_numbers(bench, tiny):
    bench.open(tiny.scene, tiny.training)
    assert bench.layer.renderer().type() == "singleSymbol" and not bench.layer.isEditable()
    fitted = bench.session.fitted
    bench.samples.rename(bench.classes[1], "Corn")
    assert bench.samples.add_class("Water") == 4
    assert bench.listed() == [("1", 3), ("Corn", 3), ("3", 3), ("Water", 0)]
    assert bench.session.fitted is fitted
    for name in ("corn ", "NULL"):
        with pytest.raises(HyperpursuitError):
            bench.samples.add_class(name)
    bench.samples.add_sample(QgsGeometry.fromWkt(box(0, 0)), bench.classes[3])
    bench.samples.erase_at(QgsGeometry.fromWkt(point(2, 4)).buffer(1, 1).boundingBox())
    assert sorted(each["class"] for each in bench.layer.getFeatures()) == [
        1,
        1,
        2,
        2,
        2,
        3,
        3,
        3,
        4,
    ]


def test_suggestions_go_on_from_batch_to_batch_in_a_layer_of_points(bench, tiny):
    rows = [(point(row, column), 1 + column // 10) for row in (2, 12, 20) for column in (4, 14, 24)]
    bench.open(tiny.scene, memory_layer(rows, geometry="Point")).proposals.next()
    seen = set()
    for turn in range(BATCH + 2):
        wait(lambda: bench.proposals.pending)
        seen.add(pixel := bench.proposals.pending.pixel)
        if turn % 2:
            bench.proposals.keep(bench.session.classes[tiny.truth[pixel] - 1])
        else:
            bench.proposals.next()
    assert len(seen) == BATCH + 2
    assert len(bench.settled().session.fitted.training.samples) == len(rows) + BATCH // 2 + 1


def test_samples_that_cannot_train_give_a_message_until_they_can(bench, tiny):
    bench.open(tiny.scene, memory_layer([(box(1, 1, 3, 3), "a"), (box(90, 90), "b")]))
    assert "two classes" in bench.session.problem and bench.session.preview.layer is None
    bench.proposals.next()
    assert "two classes" in bench.settled().complaints[0]
    bench.samples.add_sample(QgsGeometry.fromWkt(box(1, 24, 3, 3)), bench.classes[1])
    assert bench.shown()[5, 25] == "b" and not bench.session.problem


def test_a_class_map_is_no_image(bench, tiny, tmp_path):
    classes = write_raster(tmp_path / "classes.tif", np.kron(tiny.truth, np.ones((9, 9), "u1")))
    assert "is a class map" in bench.open(classes, tiny.training).session.problem


def test_a_saved_project_opens_whole_without_the_preview(bench, tiny, tmp_path):
    preview = bench.open(tiny.scene, tiny.training).session.preview.layer
    assert PROJECT().layerTreeRoot().layerOrder() == [bench.layer, preview, bench.image]
    PROJECT().write(str(tmp_path / "project.qgs"))
    text = (tmp_path / "project.qgs").read_text("utf-8")
    assert "vsimem" not in text
    assert PROJECT().read(str(tmp_path / "project.qgs"))
    assert [each.isValid() for each in PROJECT().mapLayers().values()] == [True, True]
    assert len(PROJECT().layerTreeRoot().findLayers()) == 2


@pytest.mark.parametrize("lost", ["image", "samples", "preview", "project"])
@pytest.mark.parametrize("turns", [1, 8])
def test_losing_a_layer_in_mid_task_leaves_no_preview(bench, tiny, lost, turns):
    session = bench.open(tiny.scene, tiny.training).session
    layers = {"image": bench.image, "samples": bench.layer, "preview": session.preview.layer}
    bench.samples.add_sample(QgsGeometry.fromWkt(box(6, 1)), bench.classes[0])
    bench.proposals.next()
    for _ in range(turns):
        QCoreApplication.processEvents()
        time.sleep(0.002)
    if lost == "project":
        PROJECT().clear()
    else:
        PROJECT().removeMapLayer(layers[lost])
    assert bench.settled().session.preview.layer is None
    assert PROJECT().count() == {"project": 0, "preview": 2}.get(lost, 1)


def test_the_image_is_read_again_when_its_crs_is_changed(bench, tiny):
    bench.open(tiny.scene, tiny.training).image.setCrs(QgsCoordinateReferenceSystem("EPSG:32617"))
    assert "does not overlap" in bench.settled().session.problem


@pytest.mark.parametrize("place", [None, (500, 8, 6, 900, 6, -8)], ids=["unplaced", "rotated"])
def test_patches_and_preview_lie_on_any_grid_and_ignore_an_empty_band(bench, tiny, tmp_path, place):
    tiny.pixels[..., 2] = 9
    crs = CRS if place else None
    scene = write_raster(tmp_path / "odd.tif", tiny.pixels, 9, crs, geotransform=place)
    bench.open(
        scene, new_sample_layer(tmp_path / "new.gpkg", QgsCoordinateReferenceSystem(crs or ""))
    )
    bench.proposals.set_tolerance(5)
    for name, column in (("a", 4), ("b", 14), ("c", 24)):
        bench.samples.add_class(name)
        bench.proposals.grow_from(QgsPointXY(*bench.session.image.grid.coordinates(12.5, column)))
        bench.settled().proposals.keep(bench.session.classes[-1])
    assert (bench.shown() == np.array(list(" abc"))[tiny.truth]).all()
    assert bench.session.fitted.training.samples.counts.tolist() == [240] * 3
    assert bench.session.preview.layer.extent() == bench.image.extent()


def test_without_a_desktop_the_panel_is_never_imported(run, tiny):
    run("suggest", **tiny.inputs, OUTPUT="memory:")
    assert not [name for name in sys.modules if name.startswith("hyperpursuit.panel")]


def test_a_slow_map_spreads_from_the_cursor_over_the_one_before(bench, tiny, monkeypatch):
    session = bench.open(tiny.scene, tiny.training).session
    before = session.preview.map
    bench.samples.merge(bench.classes[0], bench.classes[1])
    after = bench.settled().session.preview.map
    for name, value in (("TILE", 10), ("FIRST_DRAFT", -1), ("NEXT_DRAFT", -1)):
        monkeypatch.setattr(view_map, name, value)
    mapper = view_map.ViewMapper(session.image)
    first, *_, last = mapper(after.fitted, after.window, before, (20, 3), SILENT)
    expected = tiny.truth - 2  # the merged class is blank until it is mapped again
    expected[16:, :10] = 0
    assert (first.classes == expected).all() and not first.serves(after.fitted, after.window)
    assert (last.classes == after.classes).all() and last.serves(after.fitted, after.window)
