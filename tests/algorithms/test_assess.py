"""The algorithms assess and sample, on small maps with known answers."""

import json

import numpy as np
import pytest
from numpy.testing import assert_allclose
from osgeo import gdal
from qgis.core import QgsRasterLayer, QgsRasterRange, QgsVectorLayer

from hyperpursuit.algorithms.files.gdal_calls import gdal_errors
from hyperpursuit.algorithms.files.maps import reference_raster
from hyperpursuit.algorithms.files.raster import layout as raster_layout
from hyperpursuit.algorithms.files.write.styles import style_classes
from hyperpursuit.core.descriptions import MapClass

from builders import NORTH, WEST, box, memory_layer, point, read_rows, write_raster

STRIPES = np.tile(np.repeat(np.uint8([1, 2, 3]), 10), (24, 1))
NAMES = ["", "Crop", "Forêt <b>", "Unclassified"]
SMALL_TILES = ["TILED=YES", "BLOCKXSIZE=16", "BLOCKYSIZE=16"]


@pytest.fixture
def stripes(tmp_path):
    return write_raster(tmp_path / "map.tif", STRIPES, options=SMALL_TILES)


@pytest.fixture
def assess(run, tmp_path):
    """Gives METRICS, with the report under "html". A list of rows is a layer of points."""

    def metrics(class_map, reference=None, field="class", **more):
        if isinstance(reference, list):
            reference = memory_layer(reference, geometry="Point")
        if reference is not None:
            more |= {"REFERENCE": reference, "CLASS_FIELD": field}
        figures, report = tmp_path / "metrics.json", tmp_path / "report.html"
        results = run("assess", INPUT=class_map, METRICS=figures, REPORT=report, **more)
        found = json.loads(figures.read_text("utf-8"))
        for name in ("OVERALL_ACCURACY", "KAPPA", "AREA_ADJUSTED_ACCURACY"):
            assert results[name] == found[name.lower()]
        return found | {"html": report.read_text("utf-8")}

    return metrics


def column(metrics, name):
    return [each[name] for each in metrics["classes"]]


def edit(path, change):
    with gdal_errors("Cannot edit", ""):
        dataset = gdal.Open(str(path), gdal.GA_Update)
        change(dataset.GetRasterBand(1))
        del dataset


def name_in_categories(path):
    edit(path, lambda band: band.SetCategoryNames(NAMES))


def name_in_style(path):
    style_classes(path, [MapClass(value, NAMES[value], "#123456") for value in (1, 2, 3)])


def name_in_attribute_table(path):
    table = gdal.RasterAttributeTable()
    table.CreateColumn("Value", gdal.GFT_Integer, gdal.GFU_MinMax)
    table.CreateColumn("Class", gdal.GFT_String, gdal.GFU_Generic)
    for row in range(3):
        table.SetValueAsInt(row, 0, row + 1)
        table.SetValueAsString(row, 1, NAMES[row + 1])
    edit(path, lambda band: band.SetDefaultRAT(table))


def test_the_worked_example_of_olofsson_et_al(assess, tmp_path):
    heights = np.array([200_000, 150_000, 3_200_000, 6_450_000]) // 5000
    pixels = np.tile(np.repeat(np.uint8([1, 2, 3, 4]), heights)[:, None], 5000)
    path = write_raster(tmp_path / "map.tif", pixels, geotransform=(WEST, 30, 0, NORTH, 0, -30))
    counts = [[66, 0, 5, 4], [0, 55, 8, 12], [1, 0, 153, 11], [2, 1, 9, 313]]
    rows = [
        (point(3 * row + 1, 3 * place + 1), label)
        for row, found in zip(np.cumsum(heights) - 1, counts)
        for place, label in enumerate(np.repeat([1, 2, 3, 4], found).tolist())
    ]
    metrics = assess(path, rows, DESIGN="stratified")
    first = metrics["classes"][0]
    assert metrics["matrix"] == counts
    assert round(metrics["area_adjusted_accuracy"], 2) == 0.95
    assert round(metrics["area_adjusted_accuracy_ci95"], 2) == 0.02
    assert metrics["overall_accuracy"] == 587 / 640
    areas = [round(first[name]) for name in ("mapped_ha", "area_ha", "area_ha_ci95")]
    assert areas == [18_000, 21_158, 6_158]
    assert "21,158 ± 6,158" in metrics["html"]


def test_a_picked_reference_gets_no_intervals(assess, stripes):
    metrics = assess(stripes, memory_layer([(box(0, 0, 2, 12), 1), (box(5, 20, 2, 2), 3)]))
    assert metrics["matrix"] == [[20, 0, 0], [4, 0, 0], [0, 0, 4]]
    assert (metrics["design"], metrics["area_adjusted_accuracy_ci95"]) == ("picked", None)
    assert column(metrics, "area_ha_ci95") == [None] * 3
    assert "indicative" in metrics["html"]
    assert "95% interval" not in metrics["html"]


def test_patches_given_as_a_random_sample_get_a_warning(assess, stripes):
    metrics = assess(stripes, memory_layer([(box(0, 0, 24, 30), 1)]), DESIGN="random")
    assert "labelled in patches" in metrics["notes"][-1]


def test_missing_classes_and_nodata_shift_nothing(assess, tmp_path):
    pixels = np.int32([[0, 0, -5, 900_000, 7]])
    rows = [(point(0, 0), 0), (point(0, 2), 4), (point(0, 4), 0)]
    metrics = assess(write_raster(tmp_path / "map.tif", pixels, nodata=7), rows)
    assert column(metrics, "value") == [-5, 0, 900_000, 4]
    assert column(metrics, "users_accuracy") == [0, 1, None, None]
    assert column(metrics, "producers_accuracy") == [None, 1, None, 0]
    assert column(metrics, "area_ha") == [0, 0.02, None, 0.01]
    assert (metrics["reference_pixels_on_nodata"], metrics["share_of_map_sampled"]) == (1, 0.75)
    assert "n/a" in metrics["html"]


@pytest.mark.parametrize("name", [name_in_categories, name_in_style, name_in_attribute_table])
def test_names_match_and_unclassified_is_wrong(assess, stripes, name):
    name(stripes)
    metrics = assess(
        stripes, [(point(0, 0), " CROP"), *((point(0, c), NAMES[2]) for c in (10, 20))]
    )
    assert metrics["matrix_rows"] == NAMES[1:]
    assert metrics["matrix"] == [[1, 0], [0, 1], [0, 1]]
    assert_allclose([metrics["overall_accuracy"], metrics["area_adjusted_accuracy"]], 2 / 3)
    assert "Forêt &lt;b&gt;" in metrics["html"]
    assert "by name" in metrics["html"]


def test_the_unclassified_value_never_matches_a_reference_number(assess, stripes):
    name_in_categories(stripes)
    assert assess(stripes, [(point(0, 25), 3)])["overall_accuracy"] == 0


def test_our_own_map_is_matched_by_the_names_it_was_trained_with(run, assess, tiny, tmp_path):
    names = ["Wood", "Crop", "Town"]
    training = memory_layer([(box(2, 10 * k + 2, 9, 6), name) for k, name in enumerate(names)])
    inputs = tiny.inputs | {"TRAINING": training}
    run("classify", **inputs, EXTRACT="da", SPATIAL="none", OUTPUT=tmp_path / "map.tif")
    metrics = assess(tmp_path / "map.tif", [(point(20, 5), "wood"), (point(20, 25), "town")])
    assert (metrics["overall_accuracy"], column(metrics, "name")) == (1, sorted(names))


def zone_hectares(south, north, degrees_wide):
    """Between two parallels of WGS 84, in closed form."""
    eccentricity = 0.0818191908426
    sines = np.sin(np.radians([south, north]))
    q = sines / (1 - (eccentricity * sines) ** 2) + np.arctanh(eccentricity * sines) / eccentricity
    return 6_356_752.3142**2 * np.radians(degrees_wide) / 2 * (q[1] - q[0]) / 1e4


@pytest.mark.parametrize("step", [0.1, 1e-4, 1e-6])
def test_areas_are_true_in_a_geographic_crs(assess, tmp_path, step):
    pixels = np.repeat(np.uint8([1, 2]), 300)[:, None] * np.ones(20, np.uint8)
    grid = {"crs": "EPSG:4326", "geotransform": (10, step, 0, 70, 0, -step)}
    path = write_raster(tmp_path / "map.tif", pixels, **grid)
    expected = [zone_hectares(70 - (k + 300) * step, 70 - k * step, 20 * step) for k in (0, 300)]
    assert_allclose(column(assess(path, REFERENCE_RASTER=path), "mapped_ha"), expected, rtol=1e-3)


@pytest.mark.parametrize(
    ("crs", "corner", "hectares"),
    [
        ("EPSG:3857", (0, 8_399_738), 2.4 / 4),  # at 60 degrees north, lengths are doubled
        ("EPSG:2264", (2_000_000, 700_000), 2.4 * 0.3048**2),  # feet
    ],
)
def test_areas_allow_for_distortion_and_units(assess, tmp_path, crs, corner, hectares):
    geotransform = (corner[0], 10, 0, corner[1], 0, -10)
    path = write_raster(tmp_path / "map.tif", STRIPES, crs=crs, geotransform=geotransform)
    assert_allclose(column(assess(path, REFERENCE_RASTER=path), "area_ha"), hectares, rtol=0.005)


def test_without_georeferencing_there_are_shares_but_no_hectares(assess, stripes, tmp_path):
    path = write_raster(tmp_path / "bare.tif", STRIPES, crs=None, geotransform=None)
    metrics = assess(path, REFERENCE_RASTER=stripes)
    assert (metrics["overall_accuracy"], column(metrics, "mapped_ha")) == (1, [None] * 3)
    assert_allclose(column(metrics, "area_share"), 1 / 3)


@pytest.mark.parametrize(
    "warp",
    [
        {"xRes": 2.5, "yRes": 2.5},
        {"xRes": 20, "yRes": 20},
        {"outputBounds": (WEST - 50, NORTH - 300, WEST + 400, NORTH + 30)},
        {"dstSRS": "EPSG:4326", "width": 300, "height": 300, "outputType": gdal.GDT_Float32},
    ],
)
def test_a_reference_raster_may_be_on_any_grid(assess, stripes, tmp_path, monkeypatch, warp):
    monkeypatch.setattr(raster_layout, "WINDOW_PIXELS", 256)
    monkeypatch.setattr(reference_raster, "LARGEST_READ", 500)
    truth = np.where(np.arange(24)[:, None] < 4, 2, STRIPES).astype(np.uint8)
    truth[20:] = 0
    clean, warped = write_raster(tmp_path / "clean.tif", truth, nodata=0), tmp_path / "warped.tif"
    with gdal_errors("Cannot warp", ""):
        gdal.Warp(str(warped), str(clean), **warp)
    expected = [[160, 40, 0], [0, 200, 0], [0, 40, 160]]
    assert assess(stripes, REFERENCE_RASTER=warped)["matrix"] == expected


def test_zero_in_a_reference_raster_is_a_class_until_it_is_declared(assess, stripes, tmp_path):
    layer = QgsRasterLayer(str(write_raster(tmp_path / "truth.tif", STRIPES * (STRIPES < 3))))
    assert "If 0 means unlabelled" in assess(stripes, REFERENCE_RASTER=layer)["notes"][0]
    layer.dataProvider().setUserNoDataValue(1, [QgsRasterRange(0, 0)])
    assert assess(stripes, REFERENCE_RASTER=layer)["overall_accuracy"] == 1


@pytest.mark.parametrize(
    ("pixels", "label", "message"),
    [
        (np.float32([[1, 0.25]]), 1, "continuous values, such as 0.25"),
        (np.ones((2, 2, 3), np.uint8), 1, "it has 3 bands"),
        (np.arange(1, 400, dtype=np.int16)[None], 1, "limit of 256"),
        (np.uint8([[0, 0]]), 1, "is nodata everywhere"),
        (np.uint8([[0, 1]]), 1, "lies where map.tif is nodata"),
        (np.uint8([[1, 2]]), "Oak", "names, such as 'Oak', but map.tif has no class names"),
    ],
)
def test_unusable_maps_are_refused(refused, tmp_path, pixels, label, message):
    inputs = {"REFERENCE": memory_layer([(box(0, 0), label)]), "CLASS_FIELD": "class"}
    assert message in refused(
        "assess", INPUT=write_raster(tmp_path / "map.tif", pixels, 0), **inputs
    )


def test_unusable_references_are_refused(refused, stripes, tmp_path):
    layer = memory_layer([(box(0, 0), 1)])
    far = write_raster(tmp_path / "far.tif", STRIPES, crs="EPSG:32633")
    assert "Give one reference" in refused("assess", INPUT=stripes)
    assert "Give one" in refused("assess", INPUT=stripes, REFERENCE=layer, REFERENCE_RASTER=far)
    assert "CLASS_FIELD is needed" in refused("assess", INPUT=stripes, REFERENCE=layer)
    assert "EPSG:32633) and the map" in refused("assess", INPUT=stripes, REFERENCE_RASTER=far)


def drawn(run, class_map, path, **options):
    """The sample's rows, each with its place."""
    layer = QgsVectorLayer(run("sample", INPUT=class_map, OUTPUT=path, **options)["OUTPUT"])
    places = [feature.geometry().asPoint() for feature in layer.getFeatures()]
    return [row | {"x": p.x(), "y": p.y()} for row, p in zip(read_rows(path), places)]


def test_points_lie_in_their_strata_and_rare_classes_get_the_minimum(run, tmp_path):
    pixels = np.ones((100, 100), np.uint8)
    pixels[:10], pixels[10:12], pixels[50, :3] = 0, 2, 3
    path = write_raster(tmp_path / "map.tif", pixels, nodata=0)
    rows = drawn(run, path, tmp_path / "a.gpkg", N_POINTS=100, MIN_PER_CLASS=20)
    strata = [row["stratum"] for row in rows]
    places = [(int(NORTH - row["y"]) // 10, int(row["x"] - WEST) // 10) for row in rows]
    assert np.bincount(strata).tolist() == [0, 77, 20, 3]
    assert [pixels[place] for place in places] == strata != sorted(strata)
    assert len(set(places)) == 100
    assert not any(row["reference"] for row in rows)


def test_points_depend_on_the_seed_and_not_on_the_windows(run, stripes, tmp_path, monkeypatch):
    first = drawn(run, stripes, tmp_path / "a.gpkg", N_POINTS=9)
    monkeypatch.setattr(raster_layout, "WINDOW_PIXELS", 256)
    assert drawn(run, stripes, tmp_path / "b.gpkg", N_POINTS=9) == first
    assert drawn(run, stripes, tmp_path / "c.gpkg", N_POINTS=9, SEED=1) != first


def test_points_are_even_on_the_ground_in_a_geographic_crs(run, tmp_path):
    grid = {"crs": "EPSG:4326", "geotransform": (0, 0.25, 0, 90, 0, -0.25)}
    path = write_raster(tmp_path / "map.tif", np.ones((360, 100), np.uint8), **grid)
    rows = drawn(run, path, tmp_path / "a.gpkg", N_POINTS=1000)
    assert np.mean([row["y"] < 30 for row in rows]) == pytest.approx(0.5, abs=0.05)


@pytest.mark.parametrize("suffix", ["gpkg", "shp"])
def test_assess_recognises_the_points_of_this_map_only(run, assess, stripes, tmp_path, suffix):
    points = run("sample", INPUT=stripes, OUTPUT=tmp_path / f"a.{suffix}", N_POINTS=90)["OUTPUT"]
    metrics = assess(stripes, points, "stratum")
    assert (metrics["design"], metrics["area_adjusted_accuracy_ci95"]) == ("stratified", 0)
    assert "holds what the map said" in metrics["notes"][0]
    metrics = assess(write_raster(tmp_path / "other.tif", np.roll(STRIPES, 3)), points, "stratum")
    assert metrics["design"] == "picked"
    assert "drawn from another map" in metrics["notes"][0]


@pytest.mark.parametrize("output", ["a.gpkg", "a.shp", "TEMPORARY_OUTPUT"])
def test_points_are_labelled_blind_and_assessed_by_that_field(run, stripes, tmp_path, output):
    name_in_categories(stripes)
    target = tmp_path / output if "." in output else output
    uri = run("sample", INPUT=stripes, OUTPUT=target, N_POINTS=9)["OUTPUT"]
    layer = QgsVectorLayer(uri) if "." in output else run.context.getMapLayer(uri)
    widgets = {field.name(): field.editorWidgetSetup() for field in layer.fields()}
    hidden = [each.name for each in layer.attributeTableConfig().columns() if each.hidden]
    assert list(filter(None, hidden)) == ["stratum", "map_class"]
    assert widgets["stratum"].type() == widgets["map_class"].type() == "Hidden"
    choices = [value for each in widgets["reference"].config()["map"] for value in each.values()]
    assert choices[1:] == [*NAMES[1:3], "Not in the legend"]

    column = layer.fields().lookupField("reference")
    labels = {point.id(): {column: choices[int(point["stratum"])]} for point in layer.getFeatures()}
    assert layer.dataProvider().changeAttributeValues(labels)
    assert run("assess", INPUT=stripes, REFERENCE=layer)["OVERALL_ACCURACY"] == 2 / 3


def test_too_few_points_are_refused(refused, stripes, tmp_path):
    assert "at least 6" in refused("sample", INPUT=stripes, OUTPUT=tmp_path / "a.gpkg", N_POINTS=5)


def test_a_class_called_unclassified_is_told_from_rejected_pixels(assess, stripes):
    names = {1: "Crop", 2: "Unclassified", 3: "Unclassified"}
    style_classes(stripes, [MapClass(value, name, "#123456") for value, name in names.items()])
    labels = {0: "Crop", 10: "Unclassified", 20: "Unclassified"}
    found = assess(stripes, [(point(0, column), label) for column, label in labels.items()])
    assert found["matrix"] == [[1, 0], [0, 1], [0, 1]]
    assert found["unclassified_pixels"] == 240
