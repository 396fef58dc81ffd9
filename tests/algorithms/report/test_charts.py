"""The pieces of reports, read back with an XML parser."""

import base64
import re
import subprocess
import sys
from xml.etree import ElementTree

import numpy as np
import pytest
from qgis.PyQt.QtGui import QImage

from hyperpursuit.algorithms.report.drawing.axes import Axis
from hyperpursuit.algorithms.report.drawing.charts import Series, bars, line_chart, scatter
from hyperpursuit.algorithms.report.drawing.heat_map import confusion_heat_map
from hyperpursuit.algorithms.report.drawing.markup import tag
from hyperpursuit.algorithms.report.drawing.page import listed, number, percent, swatch, table
from hyperpursuit.algorithms.report.drawing.picture import map_picture
from hyperpursuit.algorithms.report.drawing.svg import shortened, text_width

from builders import ROOT

NAMES = ['</text><b a="1">', "R&D 森林"]
COLOURS = ["#ff0000", "#0000ff"]
SERIES = [Series(name, [1, 2], [3, 4]) for name in NAMES]
PIECES = {
    "line": lambda: line_chart(SERIES, *NAMES),
    "scatter": lambda: scatter(SERIES, *NAMES),
    "bars": lambda: bars(NAMES, [1, 2], "x", COLOURS, [0.5, np.nan]),
    "heat map": lambda: confusion_heat_map(np.eye(2, dtype=int), NAMES, NAMES),
    "map": lambda: map_picture(np.eye(2, dtype=int), NAMES, COLOURS),
    "table": lambda: table(NAMES, [[swatch(NAMES[0], COLOURS[0]), 1]]),
}


def elements(markup, name):
    return ElementTree.fromstring(markup).findall(f".//{{*}}{name}")


def drawn_line(markup):
    return next(path.get("d") for path in elements(markup, "path") if path.get("fill") == "none")


@pytest.mark.parametrize("piece", PIECES)
def test_names_stay_text(piece):
    markup = PIECES[piece]()
    assert set(NAMES) <= set(ElementTree.fromstring(markup).itertext())
    assert not elements(markup, "b")


def test_attributes_and_control_characters_cannot_break_an_element():
    element = ElementTree.fromstring(tag("p", "a\x00b", None, 0, title='"><i x="', id=None))
    assert (element.text, element.attrib) == ("a b0", {"title": '"><i x="'})


def test_points_lie_at_their_ticks():
    chart = line_chart([Series("", [0, 10], [200, 600])], "x", "y")
    x1, y1, x2, y2 = map(float, re.findall(r"[\d.]+", drawn_line(chart).replace("h0", "")))
    ticks = {text.text: text for text in elements(chart, "text")}
    assert [x1, x2] == pytest.approx([float(ticks[t].get("x")) for t in ("0", "10")], abs=0.1)
    assert [y1, y2] == pytest.approx([float(ticks[t].get("y")) for t in ("200", "600")], abs=5)
    assert y2 < y1


def test_nan_breaks_a_line():
    chart = line_chart([Series("", [1, 2, 3, 4, 5], [1, 2, np.nan, 4, 5])], "x", "y")
    assert re.findall("[ML]", drawn_line(chart)) == list("MLML")


@pytest.mark.parametrize("values", [[0, 0], [5, 5], [np.nan, np.nan], [-3e-9, 1e-9], [1e12, 2e12]])
@pytest.mark.parametrize("log", [False, True])
def test_any_values_get_distinct_ticks(values, log):
    ticks = Axis.around(np.array(values, float), 300, 0, log).ticks()
    assert len({text for _, text in ticks}) == len(ticks) > 0
    assert all(-0.01 <= place <= 300.01 for place, _ in ticks)


def test_bars_are_as_long_as_their_values():
    chart = bars(["a", "b"], [10, 30], "x", COLOURS)
    short, long = (
        float(r.get("width")) for r in elements(chart, "rect") if r.get("fill") in COLOURS
    )
    assert long == pytest.approx(3 * short, rel=1e-3)


def test_heat_map_has_mapped_classes_in_rows():
    chart = confusion_heat_map(np.array([[6, 0], [2, 5]]), ["a", "b"], ["a", "b"])
    assert "a mapped as b: 2 (25.0%)" in [title.text for title in elements(chart, "title")]
    texts = {text.text: text for text in reversed(elements(chart, "text"))}
    assert texts["2"].get("x") == texts["6"].get("x") == texts["8"].get("x")
    assert texts["2"].get("y") == texts["5"].get("y") == texts["7"].get("y")


def test_heat_map_has_totals():
    chart = confusion_heat_map(np.array([[6, 1], [2, 5], [0, 3]]), ["a", "b", "none"], ["a", "b"])
    assert [title.text for title in elements(chart, "title")][-6:] == [
        *("Mapped as a: 7", "Mapped as b: 7", "Mapped as none: 3"),
        *("Reference a: 8", "Reference b: 9", "Total: 17"),
    ]


def test_map_picture_decodes_to_the_class_colours():
    picture = map_picture(np.array([[0, 1, -1], [1, -2, 0]]), NAMES, COLOURS)
    image = QImage.fromData(base64.b64decode(elements(picture, "image")[0].get("href")[22:]))
    red, blue = 0xFFFF0000, 0xFF0000FF
    pixels = [[image.pixel(x, y) for x in range(3)] for y in range(2)]
    assert pixels == [[red, blue, 0], [blue, 0, red]]


@pytest.mark.parametrize("stem", ["Mixed woodland ", "落葉広葉樹林", "Широколиственный "])
def test_long_names_fit_and_keep_their_ends(stem):
    cut = [shortened(stem * 9 + end, 150) for end in "12"]
    assert cut[0] != cut[1]
    assert all(text_width(text) <= 150 for text in cut)


def test_numbers_and_lists_in_words():
    assert (number(1234.56, 1), percent(0.1234), percent(np.nan)) == ("1,234.6", "12.3%", "n/a")
    assert [listed("abcd"[:n], 3) for n in (1, 3, 4)] == ["a", "a, b and c", "a, b and 2 more"]


def test_charts_need_no_qgis():
    script = (
        "import runpy, sys; runpy.run_path(sys.argv[1]);"
        "from hyperpursuit.algorithms.report.drawing import charts, heat_map, page;"
        "assert not {'qgis', 'osgeo', 'matplotlib'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script, ROOT / "tests" / "conftest.py"], check=True)
