"""Labels and coordinates as people type and save them."""

import pytest
from qgis.core import QgsVectorLayer

from hyperpursuit.algorithms.files.samples.label_doubts import doubts
from hyperpursuit.algorithms.files.samples.tables import read_coordinates
from hyperpursuit.core.errors import HyperpursuitError

from builders import NORTH, WEST, box, memory_layer, read_raster, read_rows, write_layer

NAMES = ["дом", "лес", "поле"]
POINTS = [
    (WEST + 100 * k + 45.5, NORTH - row - 0.25, name)
    for k, name in enumerate(NAMES)
    for row in range(15, 240, 30)
]
TABLE = "".join(f"{x},{y},{name}\n" for x, y, name in [("x", "y", "class"), *POINTS])
EUROPEAN = TABLE.replace(",", ";").replace(".", ",")


@pytest.fixture
def inputs(tiny, tmp_path):
    return tiny.quick | {"OUTPUT": tmp_path / "map.tif"}


SAVED = {
    "clean": TABLE,
    "european": EUROPEAN,
    "tabs": EUROPEAN.replace(";", "\t"),
    "sep": "\ufeffsep=;\r\n" + EUROPEAN.replace("\n", "\r\n"),
    "title": "Plots\n\n" + TABLE,
    "padded titles": "Plots, June;;\nx is east;;\n;;\n" + EUROPEAN + ";;\n",
    "notes": TABLE + "NA,NA,лес\nSource: survey\n",
    "wkt": "Plots\nWKT;class\n" + "".join(f"POINT ({x} {y});{n}\n" for x, y, n in POINTS),
}


@pytest.mark.parametrize("form", SAVED)
def test_a_table_gives_the_clean_map(run, inputs, tiny, tmp_path, form):
    (table := tmp_path / "points.csv").write_bytes(SAVED[form].encode())
    run("classify", **inputs | {"TRAINING": table})
    assert (read_raster(inputs["OUTPUT"]) == tiny.truth).all()


def test_a_spreadsheet_may_have_a_title(run, inputs, tiny, tmp_path):
    rows = [("Plots", None, None), ("x", "y", "class"), *(map(str, row) for row in POINTS)]
    layer = memory_layer([(None, *row) for row in rows], dict.fromkeys("abc", str), "None")
    run("classify", **inputs | {"TRAINING": write_layer(tmp_path / "a.xlsx", layer)})
    assert (read_raster(inputs["OUTPUT"]) == tiny.truth).all()


def test_a_table_with_a_title_keeps_its_fields_and_is_never_replaced(run, refused, tmp_path):
    names = ["x", "y", "Класс (1:5) & 100%"]
    (table := tmp_path / "a.csv").write_text("Plots\n" + TABLE.replace("class", names[2]), "utf-8")
    inputs = {"INPUT": table, "CLASS_FIELD": names[2], "VALIDATION": tmp_path / "v.gpkg"}
    assert "another name" in refused("split", **inputs, TRAINING=table)
    run("split", **inputs, TRAINING=tmp_path / "t.gpkg")
    assert list(read_rows(tmp_path / "t.gpkg")[0])[-3:] == names


@pytest.mark.parametrize(("field", "encoding"), [("класс", "cp1251"), ("class", "utf-16")])
def test_a_header_that_is_not_utf8_is_refused(refused, inputs, tmp_path, field, encoding):
    (table := tmp_path / "a.csv").write_bytes(TABLE.replace("class", field).encode(encoding))
    message = refused("classify", **inputs | {"TRAINING": table, "CLASS_FIELD": field})
    assert "not valid UTF-8" in message


@pytest.mark.parametrize(
    ("cells", "in_degrees", "expected"),
    [
        (["500,045", "3,5", None, "NaN"], False, [500.045, 3.5, None, None]),
        (["500,045", "4,499,975"], False, [500045, 4499975]),
        (["500.045,5", "4\xa0499\xa0975"], False, [500045.5, 4499975]),
        (["500.045", "\u22121e3", 0, 2.5], False, [500.045, -1000, 0, 2.5]),
        (["-86,999", "40,651"], True, [-86.999, 40.651]),
    ],
)
def test_coordinates(cells, in_degrees, expected):
    assert read_coordinates(cells, in_degrees, "TRAINING") == expected


@pytest.mark.parametrize("cells", [["1.5", "2,5"], ["1", "Total"], ["500,045", "7"]])
def test_doubtful_coordinates_are_refused_and_shown(cells):
    with pytest.raises(HyperpursuitError, match=f"'({'|'.join(cells)})'"):
        read_coordinates(cells, False, "TRAINING")


@pytest.mark.parametrize("suffix", ["csv", "geojson", "shp"])
def test_names_that_are_not_utf8_are_refused(refused, inputs, tmp_path, suffix):
    path = tmp_path / f"a.{suffix}"
    if suffix == "csv":
        path.write_bytes(TABLE.encode("cp1251"))
    else:
        write_layer(path, memory_layer([(box(0, 0), "QQQ"), (box(5, 5), "ZZZ")]))
        file = path.with_suffix(".dbf") if suffix == "shp" else path
        saved = file.read_bytes().replace(b"QQQ", NAMES[0].encode("cp1251"))
        file.write_bytes(saved.replace(b"ZZZ", NAMES[1].encode("cp1251")))
    assert "not valid UTF-8" in refused("classify", **inputs | {"TRAINING": path})
    sides = {"TRAINING": tmp_path / "t.gpkg", "VALIDATION": tmp_path / "v.gpkg"}
    assert "not valid UTF-8" in refused("split", INPUT=path, CLASS_FIELD="class", **sides)


def test_a_layer_that_is_given_its_encoding_is_read(run, inputs, tmp_path):
    (table := tmp_path / "points.csv").write_bytes(TABLE.encode("cp1251"))
    layer = QgsVectorLayer(str(table))
    layer.setProviderEncoding("windows-1251")
    run("classify", **inputs | {"TRAINING": layer})
    assert "дом: 8, лес: 8, поле: 8" in run.log


def test_names_that_became_question_marks_are_refused(refused, inputs, tmp_path):
    (table := tmp_path / "points.csv").write_bytes(TABLE.encode("cp1252", "replace"))
    assert "'???' and '????'" in refused("classify", **inputs | {"TRAINING": table})


@pytest.mark.parametrize("typo", ["Forrest", "Frest", "Foerst", "Forast", "For est", "Forest."])
def test_a_rare_name_near_a_common_one_is_doubted(typo):
    (doubt,) = doubts("TRAINING", ["Forest", "forest ", "Forest", typo, "Water"])
    assert f"'{typo}' (1 sample) may be a typo for 'Forest' (3 samples)" in doubt


@pytest.mark.parametrize(
    "labels",
    [
        ["Corn A"] * 5 + ["Corn B"],
        ["soy1"] * 5 + ["soy2"],
        ["Type I"] * 5 + ["Type II"],
        ["oak"] * 5 + ["oat"],
        ["beach", "beech"] * 3,
        [1001] * 5 + [1002],
    ],
)
def test_names_that_differ_on_purpose_are_not(labels):
    assert doubts("TRAINING", labels) == []


def test_two_names_for_one_number_reach_the_log_and_the_report(run, inputs, tmp_path):
    named = [(1, "Oak"), (1, "OAK "), (1, "Ash"), (2, "Town"), (2, None)]
    rows = [
        (box(4 * i, 10 * value - 8, 2, 2), value, name) for i, (value, name) in enumerate(named)
    ]
    layer, report = memory_layer(rows, {"class": int, "name": str}), tmp_path / "report.html"
    run("classify", **inputs | {"TRAINING": layer}, NAME_FIELD="name", REPORT=report)
    assert "class 1 is named 'OAK' (2 samples) and 'Ash' (1 sample)" in run.log
    assert "class 2 is named" not in run.log
    assert "class 1 is named" in report.read_text("utf-8")
