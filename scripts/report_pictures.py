"""Remake the guides' pictures of parts of reports, from the sample scene. Needs Qt WebKit."""

from __future__ import annotations

import tempfile
from pathlib import Path

from osgeo import gdal, ogr
from qgis.PyQt.QtCore import QRect, QSize
from qgis.PyQt.QtGui import QImage, QPainter
from qgis.PyQt.QtWebKitWidgets import QWebPage
from qgis.PyQt.QtWidgets import QApplication

from .headless import ROOT, Profile

SAMPLE = ROOT / "sample"
# Each picture's report, its section's title, and a CSS selector for the part of that section.
PICTURES = {
    "summary": ("classify", "Summary", "ul"),
    "matrix": ("classify", "Accuracy", "svg"),
    "features": ("classify", "Features", "svg"),
    "pairs": ("classify", "Separability", "table"),
    "curves": ("compare", "", "svg"),
    "areas": ("assess", "Area-adjusted", "svg"),
}
# In pixels: a window wider than the report's text, and the white border around a part.
WINDOW, BORDER = 860, 4


def write_reports(folder: Path) -> None:
    """Run the algorithms that `PICTURES` names. Each report is named after its algorithm."""
    run = Profile.with_checkout(folder).run
    fields, half = SAMPLE / "fields.gpkg", folder / "half.gpkg"
    class_map, points = folder / "map.tif", folder / "points.gpkg"
    inputs = {"INPUT": SAMPLE / "scene.tif", "CLASS_FIELD": "class_id", "NAME_FIELD": "class_name"}
    run("classify", INPUT=inputs["INPUT"], TRAINING=fields, CLASS_FIELD="class_name",
        OUTPUT=class_map, REPORT=folder / "classify.html")  # fmt: skip
    run("compare", **inputs, TRAINING=fields, BANDS="25-36", TABLE=folder / "curves.csv",
        REPORT=folder / "compare.html")  # fmt: skip

    # A map from half of the fields, of the ground whose true class is known.
    run("split", INPUT=fields, CLASS_FIELD="class_id", PERCENT=50, TRAINING=half,
        VALIDATION=folder / "rest.gpkg")  # fmt: skip
    run("classify", **inputs, TRAINING=half, MASK=fields, OUTPUT=class_map)
    run("sample", INPUT=class_map, N_POINTS=800, OUTPUT=points)
    label_from_truth(points)
    run("assess", INPUT=class_map, REFERENCE=points, CLASS_FIELD="reference",
        REPORT=folder / "assess.html")  # fmt: skip


def label_from_truth(path: Path) -> None:
    """Fill in each point's `reference` from the scene's ground truth, as an analyst would."""
    truth, source = gdal.Open(str(SAMPLE / "truth.tif")), ogr.Open(str(path), update=1)
    classes, to_pixel = truth.ReadAsArray(), gdal.InvGeoTransform(truth.GetGeoTransform())
    layer = source.GetLayer()
    for point in list(layer):
        column, row = gdal.ApplyGeoTransform(to_pixel, *point.GetGeometryRef().GetPoint_2D())
        point["reference"] = int(classes[int(row), int(column)])
        layer.SetFeature(point)


def cut_out(report: Path, title: str, selector: str) -> QImage:
    """The first element that the selector finds in the sections whose text starts with `title`."""
    page = QWebPage()
    frame = page.mainFrame()
    page.setPreferredContentsSize(QSize(WINDOW, WINDOW))
    frame.setHtml(report.read_text("utf-8"))
    page.setViewportSize(frame.contentsSize())
    part: QRect = next(
        element.geometry()
        for section in frame.findAllElements("section").toList()
        if section.toPlainText().startswith(title)
        for element in section.findAll(selector).toList()
    )
    image = QImage(page.viewportSize(), QImage.Format.Format_RGB32)
    with QPainter(image) as painter:
        frame.render(painter)
    return image.copy(part.adjusted(-BORDER, -BORDER, BORDER, BORDER))


def save_pictures(folder: Path) -> None:
    for name, (algorithm, title, selector) in PICTURES.items():
        picture = cut_out(folder / f"{algorithm}.html", title, selector)
        picture.save(str(ROOT / "docs" / "figures" / f"report-{name}.png"))


if __name__ == "__main__":
    gdal.UseExceptions()
    application = QApplication(["report_pictures", "-platform", "offscreen"])
    with tempfile.TemporaryDirectory() as scratch:
        write_reports(Path(scratch))
        save_pictures(Path(scratch))
