import numpy as np
import pytest
from qgis.core import QgsProcessingUtils, QgsVectorLayer, QgsWkbTypes

from builders import (
    NORTH,
    PIXEL,
    WEST,
    box,
    memory_layer,
    point,
    read_raster,
    write_layer,
    write_raster,
)


def pixels_of(layer):
    centres = [each.geometry().centroid().asPoint() for each in layer.getFeatures()]
    return [(int((NORTH - at.y()) // PIXEL), int((at.x() - WEST) // PIXEL)) for at in centres]


def choices(layer, field):
    setup = layer.editorWidgetSetup(layer.fields().lookupField(field))
    assert setup.type() == "ValueMap"
    return [pair for each in setup.config()["map"][1:] for pair in each.items()]


@pytest.fixture
def suggested(run, tiny):
    def layer(**parameters):
        output = run("suggest", **tiny.inputs | {"OUTPUT": "memory:"} | parameters)["OUTPUT"]
        return QgsProcessingUtils.mapLayerFromString(output, run.context)

    return layer


@pytest.mark.parametrize("name", ["places.gpkg", "places.geojson"])
def test_places_open_ready_to_label(run, tiny, tmp_path, name):
    layer = QgsVectorLayer(run("suggest", **tiny.inputs, OUTPUT=tmp_path / name)["OUTPUT"])
    places = list(layer.getFeatures())
    assert [each["rank"] for each in places] == list(range(1, 21))
    assert not any(each["class"] for each in places)
    assert all(each["reason"].endswith("of the ground.") for each in places)
    assert [each["likely_class"] for each in places] == [
        str(tiny.truth[pixel]) for pixel in pixels_of(layer)
    ]
    assert {each.geometry().area() for each in places} == {PIXEL**2}
    assert choices(layer, "class") == [("1", "1"), ("2", "2"), ("3", "3")]
    assert layer.renderer().type() == "RuleRenderer"


@pytest.mark.parametrize(
    ("kind", "shape"),
    [
        ("Point", point),
        ("MultiPolygon", lambda row, column: f"MULTIPOLYGON({box(row, column, 2, 2)[7:]})"),
        ("LineString", lambda r, c: f"LINESTRING({point(r, c)[6:-1]}, {point(r, c + 2)[6:-1]})"),
    ],
)
def test_places_paste_into_the_samples_and_label_one_new_pixel_each(run, suggested, kind, shape):
    rows = [(shape(r, c), name) for r in (2, 9, 20) for c, name in ((3, "Wet <1>"), (23, "Dry"))]
    samples = memory_layer(rows, {"Rank": str}, kind)
    layer = suggested(TRAINING=samples, CLASS_FIELD="Rank", N_POINTS=5)
    assert layer.geometryType() == samples.geometryType()
    assert layer.fields().names() == ["Rank", "rank_1", "likely_class", "reason"]
    assert choices(layer, "Rank") == [("Dry", "Dry"), ("Wet <1>", "Wet <1>")]
    # The middle stripe has no samples.
    assert "no class" in next(layer.getFeatures())["reason"]
    assert 10 <= pixels_of(layer)[0][1] < 20
    for place in layer.getFeatures():
        geometry = place.geometry().coerceToType(samples.wkbType())[0]
        rows.append((geometry.asWkt(), "New"))
    suggested(TRAINING=memory_layer(rows, {"Rank": str}, kind), CLASS_FIELD="Rank", N_POINTS=1)
    assert "New: 5," in run.log


def test_a_point_on_a_missing_class_counts_beside_large_polygons(run, suggested, tiny, tmp_path):
    rows = [(box(0, 0, 24, 9), 1), (box(0, 21, 24, 9), 3)]
    first = next(suggested(TRAINING=memory_layer(rows)).getFeatures())
    samples = memory_layer([*rows, (first.geometry().asWkt(), 2)])
    run("classify", **tiny.inputs | {"TRAINING": samples}, OUTPUT=tmp_path / "map.tif")
    assert np.mean(read_raster(tmp_path / "map.tif") == tiny.truth) > 0.95


@pytest.mark.parametrize("given_as", ["polygons", "file of polygons", "coarser raster"])
def test_within_confines_the_places_which_avoid_samples(run, suggested, tmp_path, given_as):
    within = memory_layer([(box(0, 2, 4, 4), 1)])
    if given_as == "file of polygons":
        within = write_layer(tmp_path / "within.gpkg", within)
    elif given_as == "coarser raster":
        marks = np.array([[0, 7, 0.5], [0, -1, 1], [0, 0, 0]], np.float32)
        place = (WEST, 2 * PIXEL, 0, NORTH, 0, -2 * PIXEL)
        within = write_raster(tmp_path / "within.tif", marks, geotransform=place)
    free = [(row, column) for row in range(4) for column in range(2, 6) if row < 1 or column < 3]
    assert sorted(pixels_of(suggested(WITHIN=within))) == free
    assert "room for only 7 of the 20" in run.log


def test_nodata_is_never_offered(suggested, tiny, tmp_path):
    tiny.pixels[4:10] = 9
    scene = write_raster(tmp_path / "holed.tif", tiny.pixels, nodata=9)
    layer = suggested(INPUT=scene, N_POINTS=100)
    assert layer.wkbType() == QgsWkbTypes.Type.Polygon
    assert len(set(pixels_of(layer))) == 100
    assert not [row for row, _ in pixels_of(layer) if 4 <= row < 10]


def test_areas_that_cannot_serve_are_refused(refused, tiny, tmp_path):
    for within, words in [
        (memory_layer([(point(1, 1), 1)], geometry="Point"), "WITHIN takes polygons or a raster"),
        (memory_layer([(box(100, 100), 1)]), "WITHIN layer does not overlap"),
        (tiny.training, "nowhere to suggest"),
        (tiny.scene, "WITHIN takes a raster of one band"),
        (tmp_path / "missing.tif", "WITHIN: cannot open"),
    ]:
        output = tmp_path / "places.gpkg"
        assert words in refused("suggest", **tiny.inputs, WITHIN=within, OUTPUT=output)
        assert not output.exists()
