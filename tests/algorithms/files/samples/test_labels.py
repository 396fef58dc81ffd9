"""From the layers that users bring to labelled pixels."""

import numpy as np
import pytest
from osgeo import gdal
from qgis.core import (
    QgsCategorizedSymbolRenderer,
    QgsCoordinateReferenceSystem,
    QgsCoordinateTransform,
    QgsFeatureRequest,
    QgsFillSymbol,
    QgsGeometry,
    QgsProcessingContext,
    QgsProcessingFeatureSource,
    QgsProcessingFeatureSourceDefinition,
    QgsProject,
    QgsRendererCategory,
    QgsVectorLayer,
)

from hyperpursuit.algorithms.files.colours import with_colours
from hyperpursuit.algorithms.files.gdal_calls import gdal_errors
from hyperpursuit.algorithms.files.raster.grid import NO_GEOTRANSFORM, Grid
from hyperpursuit.algorithms.files.samples.labels import read_labels, read_training, read_validation
from hyperpursuit.algorithms.files.samples.shapes import read_mask
from hyperpursuit.algorithms.files.samples.vector_input import VectorInput
from hyperpursuit.core.descriptions import MAX_CLASSES, MapClass
from hyperpursuit.core.errors import Cancelled, HyperpursuitError
from hyperpursuit.core.grid.windows import Window
from hyperpursuit.core.monitor import Monitor

from builders import (
    CRS,
    GEOTRANSFORM,
    NORTH,
    WEST,
    box,
    memory_layer,
    point,
    read_raster,
    write_layer,
    write_raster,
)

SHAPE = (24, 30)
WHOLE = Window(0, 0, *SHAPE)
PLOTS = [(box(1, 1, 3, 4), 1), (box(10, 2, 2, 2), 1), (box(5, 20, 4, 3), 2)]


def grid(geotransform=GEOTRANSFORM, crs=CRS, shape=SHAPE):
    return Grid(shape, geotransform, QgsCoordinateReferenceSystem(crs))


def given(layer, role="TRAINING"):
    context = QgsProcessingContext()
    context.setInvalidGeometryCheck(QgsFeatureRequest.InvalidGeometryCheck.GeometryAbortOnInvalid)
    source = QgsProcessingFeatureSource(layer, context)
    return VectorInput.of(source, role, context.transformContext(), layer)


def labels_of(rows, columns=None, geometry="Polygon", on=None, **fields):
    return read_labels(
        given(memory_layer(rows, columns, geometry)), on or grid(), "class", **fields
    )


def legend(labels):
    return [(each.value, each.name) for each in labels.classes]


def assert_same_pixels(first, second):
    """Everything but the layer's own feature ids."""
    for mine, theirs in zip(first.pixels()[:4], second.pixels()[:4]):
        assert np.array_equal(mine, theirs)


def one_each(values):
    return [(box(*divmod(index, 30)), value) for index, value in enumerate(values)]


def styled(layer, field, categories):
    entries = [
        QgsRendererCategory(value, QgsFillSymbol.createSimple({"color": colour}), label)
        for value, label, colour in categories
    ]
    layer.setRenderer(QgsCategorizedSymbolRenderer(field, entries))
    return layer


@pytest.mark.parametrize("geotransform", [GEOTRANSFORM, (WEST, 8, 6, NORTH, 6, -8)])
@pytest.mark.parametrize("seed", range(4))
def test_polygons_have_the_pixels_that_gdal_gives_them(tmp_path, geotransform, seed):
    corners = np.random.default_rng(seed).uniform(-50, 350, (9, 2)) * [1, -1] + [WEST, NORTH]
    ring = ", ".join(f"{x} {y}" for x, y in [*corners, corners[0]])  # it crosses itself
    rows = [(f"POLYGON(({ring}))", 1)]
    burnt = write_raster(tmp_path / "a.tif", np.zeros(SHAPE, np.uint8), geotransform=geotransform)
    with gdal_errors("Cannot burn", ""):
        layer = str(write_layer(tmp_path / "a.gpkg", memory_layer(rows)))
        gdal.Rasterize(gdal.Open(str(burnt), gdal.GA_Update), layer, burnValues=[1])
    painted = labels_of(rows, on=grid(geotransform)).paint(WHOLE)
    assert np.array_equal(painted + 1, read_raster(burnt))


@pytest.mark.parametrize("suffix", ["gpkg", "shp", "geojson"])
@pytest.mark.parametrize("crs", [CRS, "EPSG:4326", "EPSG:3857"])
def test_any_format_and_crs_gives_the_same_pixels(tmp_path, suffix, crs):
    transform = QgsCoordinateTransform(grid().crs, grid(crs=crs).crs, QgsProject.instance())
    shapes = [QgsGeometry.fromWkt(wkt) for wkt, _ in PLOTS]
    for shape in shapes:
        shape.transform(transform)
    rows = [(shape.asWkt(), value) for shape, (_, value) in zip(shapes, PLOTS)]
    layer = QgsVectorLayer(str(write_layer(tmp_path / f"é.{suffix}", memory_layer(rows, crs=crs))))
    assert_same_pixels(read_training(given(layer), grid(), "class"), labels_of(PLOTS))


def test_parts_heights_and_duplicates_change_nothing():
    multipart = QgsGeometry.collectGeometry([QgsGeometry.fromWkt(wkt) for wkt, _ in PLOTS[:2]])
    multipart.get().addZValue(7)
    multipart.get().addMValue(1)
    rows = [PLOTS[2], (multipart.asWkt(), 1), PLOTS[2], PLOTS[0]]
    labels = labels_of(rows, geometry="MultiPolygonZM")
    assert_same_pixels(labels, labels_of(PLOTS))
    assert labels.notes == (
        "TRAINING: 2 duplicates on pixels already labelled alike, counted once.",
    )


def test_curves_holes_and_lines():
    x, y = WEST + 100, NORTH - 100
    rings = [f"CIRCULARSTRING({x - r} {y}, {x + r} {y}, {x - r} {y})" for r in (60, 30)]
    distances = np.hypot(*(np.indices(SHAPE) - 9.5))
    labels = labels_of([(f"CURVEPOLYGON({', '.join(rings)})", 1)], geometry="CurvePolygon")
    assert np.array_equal(labels.paint(WHOLE) == 0, (distances > 3) & (distances < 6))
    line = f"LINESTRING({x + 5} {y - 5}, {x + 25} {y - 5}, {x + 25} {y - 15})"
    positions = labels_of([(line, 1)], geometry="LineString").pixels().positions
    assert positions.tolist() == [[10, 10], [10, 11], [10, 12], [11, 12]]


@pytest.mark.parametrize("sign", [1, -1])
def test_without_georeferencing_rows_are_y_as_gdal_or_qgis_has_it(sign):
    rows = [(f"POINT(4.5 {sign * 2.5})", 1)]
    labels = labels_of(rows, geometry="Point", on=grid(NO_GEOTRANSFORM, ""))
    assert labels.pixels().positions.tolist() == [[2, 4]]


def test_what_is_left_out_is_counted_and_lost_classes_are_named():
    rows = [
        (box(0, 0, 4, 4), "a"),
        (box(2, 2, 4, 4), "b"),
        (box(0, 0), "hidden"),
        (box(22, 28, 9, 9), "b"),
        (box(10.1, 10.1, 0.2, 0.2), "a"),
        (box(90, 90), "far"),
        (None, "undrawn"),
        ("POLYGON EMPTY", "a"),
        (box(15, 15), " "),
        (box(16, 16), None),
    ]
    labels = labels_of(rows)
    assert (legend(labels), labels.totals.tolist()) == ([(1, "a"), (2, "b")], [12, 16])
    assert labels.paint(WHOLE)[10, 10] == 0
    for expected in (
        "2 samples skipped for an empty label",
        "2 samples skipped for a missing or empty geometry",
        "1 sample skipped for lying outside",
        "1 polygon too small",
        "5 pixels left out where samples of different classes overlap",
        "'hidden' has no pixels and is left out, because samples of other classes cover",
        "'far' has no pixels and is left out, because its samples lie outside",
        "'undrawn' has no pixels and is left out, because its samples have no geometry",
    ):
        assert expected in " ".join(labels.notes)


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ([300, 0, -4], [(-4, "-4"), (0, "0"), (300, "300")]),
        ([2.0, 10.0, float("nan")], [(2, "2"), (10, "10")]),
        (["10", " 2", "02", "2.0", "2,0"], [(2, "2"), (10, "10")]),
        (["Wheat ", "wheat", "WHEAT", "wheat", "Bare  soil"], [(1, "Bare soil"), (2, "wheat")]),
        (["for\u00eat", "fore\u0302t", "水", "水\u3000"], [(1, "for\u00eat"), (2, "水")]),
        (["road", "1", "3", "water"], [(1, "1"), (2, "road"), (3, "3"), (4, "water")]),
        (["1.1", "1.10", "1.1"], [(1, "1.1"), (2, "1.10")]),
    ],
)
def test_class_values_and_names(values, expected):
    assert legend(labels_of(one_each(values))) == expected


def test_name_and_group_fields():
    rows = [
        (box(0, 0), 7, "Oak", "north"),
        (box(1, 0), 7, None, " NORTH"),
        (box(2, 0), 8, "Ash", None),
        (box(3, 0), 9, "ash", None),
    ]
    columns = {"class": int, "name": str, "farm": str}
    labels = labels_of(rows, columns, name_field="name", group_field="farm")
    assert legend(labels) == [(7, "Oak"), (8, "Ash (8)"), (9, "ash (9)")]
    pixels = labels.pixels()
    assert pixels.group_ids.tolist() == [0, 0, 1, 2]
    assert pixels.sample_ids.tolist() == [0, 1, 2, 3]
    assert pixels.source_ids.tolist() == [1, 2, 3, 4]


@pytest.mark.parametrize("seed", range(5))
def test_the_order_of_features_changes_nothing(seed):
    rng = np.random.default_rng(seed)
    rows = [
        (
            box(*rng.integers(0, 8, 2) * 3, *rng.integers(1, 3, 2) * 3),
            *map(str, rng.choice([*"aAbc"], 2)),
        )
        for _ in range(40)
    ]
    first, second = (
        labels_of(order, {"class": str, "farm": str}, group_field="farm")
        for order in (rows, rows[::-1])
    )
    assert (first.classes, first.notes) == (second.classes, second.notes)
    assert_same_pixels(first, second)
    assert np.array_equal(first.pixels(9, seed).positions, second.pixels(9, seed).positions)


def test_a_huge_class_is_sampled_fairly_over_its_polygons():
    rows = [(box(0, 0, 9000, 9000), 1), (box(9000, 0, 90, 90), 1), (box(9500, 0, 10, 10), 1)]
    labels = labels_of([*rows, (box(9900, 0, 50, 50), 2)], on=grid(shape=(10_000, 10_000)))
    pixels = labels.pixels()
    assert labels.totals.tolist() == [81_008_200, 2500]
    assert np.bincount(pixels.sample_ids).tolist() == [4950, 4950, 100, 2500]
    assert np.allclose(pixels.positions[:4950].mean(axis=0), 4500, rtol=0.03)
    assert not np.array_equal(labels.pixels(seed=1).positions, pixels.positions)


@pytest.mark.parametrize(("field", "values"), [("class", (1, 2)), ('"name"', ("x", "y"))])
def test_names_and_colours_come_from_a_categorised_style(field, values):
    rows = [(wkt, value, " xy"[value]) for wkt, value in PLOTS]
    layer = memory_layer(rows, {"class": int, "name": str})
    styled(layer, field, zip(values, ("Crop", "Wood"), ("#112233", "#445566")))
    classes = read_labels(given(layer), grid(), "class").classes
    assert [(each.name, each.colour) for each in classes] == [
        ("Crop", "#112233"),
        ("Wood", "#445566"),
    ]


def test_a_style_that_divides_the_features_otherwise_is_ignored():
    layer = memory_layer([(*plot, "me") for plot in PLOTS], {"class": int, "drawn_by": str})
    styled(layer, "drawn_by", [("me", "Me", "#112233")])
    assert read_labels(given(layer), grid(), "class").classes == labels_of(PLOTS).classes


def test_default_colours_all_differ_and_water_is_blue():
    names = ["Watercress", "Shallow water", "Water", *map(str, range(MAX_CLASSES - 3))]
    colours = [each.colour for each in with_colours([MapClass(1, name, "") for name in names])]
    assert len(set(colours)) == MAX_CLASSES
    assert colours.index("#2f7fc1") == 2


def test_a_saved_style_reaches_the_map(run, tiny, tmp_path):
    layer = QgsVectorLayer(str(write_layer(tmp_path / "a.shp", memory_layer(PLOTS))))
    styled(layer, "class", [(1, "Crop", "#112233")]).saveNamedStyle(str(tmp_path / "a.qml"))
    inputs = tiny.inputs | {"TRAINING": tmp_path / "a.shp"}
    run("classify", **inputs, EXTRACT="da", SPATIAL="none", OUTPUT=tmp_path / "map.tif")
    style = (tmp_path / "map.qml").read_text("utf-8")
    assert "Crop" in style
    assert "#112233" in style


def test_only_selected_features_are_used_and_the_style_still_is(run, tiny, tmp_path):
    layer = styled(QgsVectorLayer(str(tiny.training)), "class", [(1, "Crop", "#112233")])
    QgsProject.instance().addMapLayer(layer)
    layer.selectByExpression('"class" < 3')
    selection = QgsProcessingFeatureSourceDefinition(layer.id(), True)
    inputs = tiny.inputs | {"TRAINING": selection}
    run("classify", **inputs, EXTRACT="da", SPATIAL="none", OUTPUT=tmp_path / "map.tif")
    QgsProject.instance().removeMapLayer(layer)
    assert np.unique(read_raster(tmp_path / "map.tif")).tolist() == [1, 2]
    assert "Crop" in (tmp_path / "map.qml").read_text("utf-8")


def csv_labels(path, text):
    path.write_text(text, "utf-8")
    return read_labels(given(QgsVectorLayer(str(path))), grid(), "class")


def test_csv_points_are_placed_by_their_coordinate_columns(tmp_path):
    text = f"Class;X;Y\n1;{WEST + 45};{NORTH - 25}\n1;;\n"
    assert csv_labels(tmp_path / "a.csv", text).pixels().positions.tolist() == [[2, 4]]
    text = "class,lon,lat\n1,-86.9995,40.6506\n"
    assert csv_labels(tmp_path / "b.csv", text).pixels().positions.tolist() == [[2, 4]]
    with pytest.raises(HyperpursuitError, match=r"'500,045', whose comma may mark"):
        csv_labels(tmp_path / "c.csv", "class;x;y\n1;500,045;3\n")
    with pytest.raises(HyperpursuitError, match=r"fields \(class, a, b\) include no x and y"):
        csv_labels(tmp_path / "d.csv", "class,a,b\n1,2,3\n")


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (one_each([0.25, 1.0]), "continuous values, such as 0.25"),
        (one_each(["0.25", "0.5"]), "continuous values, such as 0.25"),
        (one_each(range(51)), "looks like an id field: it has 51 different values"),
        (one_each([*range(300)] * 2), "300 classes, and the limit is 256"),
        (one_each([1, 10**10]), "holds 10000000000"),
        (one_each(["", " "]), "is empty in every sample"),
        (one_each(["Oak", "oak "]), "two classes need training pixels, but only 'Oak'"),
        ([(box(0, 0), 1), (box(99, 0), 2)], "only '1'.*class '2'.*outside the raster"),
        ([(None, 1), (None, 2)], "No sample of the TRAINING layer has a geometry"),
        (
            [(box(100, 0), 1), (box(101, 0), 2)],
            r"overlap.*y 4498980 to 4499000 \(EPSG:32616\).*y 4499760 to 4500000 \(EPSG:32616\)",
        ),
    ],
)
def test_refusals(rows, message):
    with pytest.raises(HyperpursuitError, match=message):
        read_training(given(memory_layer(rows)), grid(), "class")


def test_a_missing_field_an_empty_layer_and_an_impossible_crs_are_refused():
    with pytest.raises(HyperpursuitError, match=r"no field 'kind'\. Choose one of: class"):
        labels_of(PLOTS, name_field="kind")
    with pytest.raises(HyperpursuitError, match="has no samples"):
        labels_of([], {"class": int})
    with pytest.raises(HyperpursuitError, match=r"not overlap.*EPSG:4326.*EPSG:32616"):
        read_labels(given(memory_layer(PLOTS, crs="EPSG:4326")), grid(), "class")


def test_reading_can_be_cancelled():
    class Cancelling(Monitor):
        def check(self):
            raise Cancelled

    with pytest.raises(Cancelled):
        labels_of(PLOTS, monitor=Cancelling())


def test_validation_takes_the_training_classes_and_never_its_pixels():
    training = labels_of([(box(0, 0, 2, 2), "Oak"), (box(5, 5), "Water")])
    rows = [(point(0, 0), "oak"), (point(9, 1), " WATER"), (point(9, 2), "Ash")]
    layer = given(memory_layer(rows, geometry="Point"), "VALIDATION")
    validation = read_validation(layer, grid(), "class", training)
    assert legend(validation) == [(1, "Oak"), (2, "Water"), (3, "Ash")]
    assert validation.pixels().labels.tolist() == [1, 2]
    assert "1 pixel left out for being training pixels" in validation.notes[0]
    assert "'Ash' is not a training class" in validation.notes[1]
    with pytest.raises(HyperpursuitError, match="also a training pixel"):
        read_validation(given(memory_layer([(box(0, 0), "Oak")])), grid(), "class", training)


def test_a_mask_is_the_union_of_its_polygons():
    mask = read_mask(given(memory_layer([(box(2, 3, 4, 4), 1), (box(4, 5, 4, 40), 2)])), grid())
    expected = np.zeros(SHAPE, bool)
    expected[2:6, 3:7] = expected[4:8, 5:] = True
    assert np.array_equal(mask.inside(WHOLE), expected)
    assert mask.window == Window(2, 3, 6, 27)
    with pytest.raises(HyperpursuitError, match="MASK layer does not overlap"):
        read_mask(given(memory_layer([(box(90, 0), 1)]), "MASK"), grid())
