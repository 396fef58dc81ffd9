import csv

import pytest
from qgis.core import (
    QgsCategorizedSymbolRenderer,
    QgsFillSymbol,
    QgsGeometry,
    QgsProcessingOutputLayerDefinition,
    QgsProject,
    QgsRendererCategory,
    QgsVectorLayer,
)

from builders import box, memory_layer, read_rows, write_layer

NAMES = ["=1+1", "+cmd", "@SUM(A1)", "-2+3", "-3", "水田 é"]


@pytest.fixture
def samples():
    layer = memory_layer([(box(n, 0), NAMES[n % 6]) for n in range(12)])
    category = QgsRendererCategory("-3", QgsFillSymbol(), "Water")
    layer.setRenderer(QgsCategorizedSymbolRenderer("class", [category]))
    return layer


@pytest.fixture
def split(run, samples):
    def outputs(training, validation="memory:", layer=samples):
        return run(
            "split", INPUT=layer, CLASS_FIELD="class", TRAINING=training, VALIDATION=validation
        )

    return outputs


@pytest.mark.parametrize("name", ["a.gpkg", "a.shp", "a.geojson", "a.sqlite", "é 水.GPKG", "a"])
def test_formats_keep_text_and_style_also_on_a_rerun(split, tmp_path, name):
    for _ in range(2):
        uri = split(tmp_path / name)["TRAINING"]
        assert sorted(row["class"] for row in read_rows(uri)) == sorted(NAMES)
        assert QgsVectorLayer(uri).renderer().type() == "categorizedSymbol"


def test_csv_holds_no_formulas(split, tmp_path):
    with open(split(tmp_path / "a.csv")["TRAINING"], encoding="utf-8-sig", newline="") as file:
        cells = {row["class"] for row in csv.DictReader(file)}
    assert cells == {"'=1+1", "'+cmd", "'@SUM(A1)", "'-2+3", "-3", "水田 é"}


@pytest.mark.parametrize("temporary", ["TEMPORARY_OUTPUT", "memory:", "memory:named"])
def test_temporary_outputs_are_styled_memory_layers(split, run, temporary):
    layer = run.context.getMapLayer(split(temporary)["TRAINING"])
    assert (layer.featureCount(), layer.renderer().type()) == (6, "categorizedSymbol")


def test_a_geopackage_keeps_its_other_layers_even_the_open_input(split, samples, tmp_path):
    path = write_layer(tmp_path / "all.gpkg", samples, "samples")
    opened = QgsVectorLayer(f"{path}|layername=samples")
    for _ in range(2):
        results = split(f"ogr:dbname='{path}' table=\"a\" (geom)", f"{path}|layername=b", opened)
        assert len(read_rows(results["TRAINING"])) == len(read_rows(results["VALIDATION"])) == 6
    assert len(read_rows(f"{path}|layername=samples")) == len(list(opened.getFeatures())) == 12


def test_two_layers_go_into_one_new_geopackage(split, tmp_path):
    results = split(f"{tmp_path}/new.gpkg|layername=a", tmp_path / "new.gpkg")
    assert len(read_rows(results["TRAINING"])) == len(read_rows(results["VALIDATION"])) == 6
    assert results["TRAINING"] != results["VALIDATION"]


@pytest.mark.parametrize("fids", [["same"] * 4, [7] * 4, [50, 60, 70, 80]])
@pytest.mark.parametrize("step", [1, -1])
def test_a_field_named_fid_keeps_its_values(split, tmp_path, fids, step):
    rows = [(box(n, 0), *(n % 2, fid)[::step]) for n, fid in enumerate(fids)]
    layer = memory_layer(rows, dict([("class", int), ("fid", type(fids[0]))][::step]))
    for _ in range(2):
        results = split(tmp_path / "a.gpkg", tmp_path / "b.gpkg", layer)
        rows = read_rows(results["TRAINING"]) + read_rows(results["VALIDATION"])
        assert sorted(row["fid"] for row in rows) == fids


def test_a_result_is_loaded_with_its_name_and_style(split, run, tmp_path):
    wish = QgsProcessingOutputLayerDefinition(str(tmp_path / "a.gpkg"), QgsProject.instance())
    uri = split(wish)["TRAINING"]
    details = run.context.layersToLoadOnCompletion()[uri]
    layer = QgsVectorLayer(uri, "", "ogr", QgsVectorLayer.LayerOptions(False))
    details.postProcessor().postProcessLayer(layer, run.context, run.feedback)
    assert (details.name, layer.renderer().type()) == ("Training samples", "categorizedSymbol")


def test_csv_keeps_the_geometry_also_from_another_csv(split, tmp_path):
    layer = memory_layer([(box(n, 0), n % 2, n) for n in range(12)], {"class": int, "row": int})
    for name in ("a.csv", "b.csv"):
        layer = QgsVectorLayer(split(tmp_path / name, layer=layer)["TRAINING"])
        assert layer.featureCount() > 1
        assert (tmp_path / name).read_text().count("WKT") == 1
        for feature in layer.getFeatures():
            assert feature.geometry().equals(QgsGeometry.fromWkt(box(int(feature["row"]), 0)))


def test_a_file_geodatabase_is_refused(refused, samples, tmp_path):
    outputs = {"TRAINING": tmp_path / "a.gdb", "VALIDATION": "memory:"}
    assert ".gpkg" in refused("split", INPUT=samples, CLASS_FIELD="class", **outputs)
