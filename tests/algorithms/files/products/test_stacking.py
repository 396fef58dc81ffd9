"""`prepare` on rasters that differ in order, resolution, CRS, extent and type."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from osgeo import gdal, osr
from qgis.core import QgsCoordinateReferenceSystem, QgsRasterLayer, QgsRasterRange

from hyperpursuit.algorithms.files.products.inputs import stacking_order
from hyperpursuit.algorithms.files.products.place import epsg, spatial_reference

from builders import GEOTRANSFORM, NORTH, WEST, read_raster, write_raster
from product_mocks import noise, read_image

PIXELS = noise(3, np.uint16, (24, 30))


@pytest.fixture(params=["stack.tif", "stack.vrt"])
def stacked(request, run, tmp_path):
    def image(*inputs, **more):
        given = [each if isinstance(each, QgsRasterLayer) else str(each) for each in inputs]
        run("prepare", INPUTS=given, OUTPUT=tmp_path / request.param, **more)
        return read_image(tmp_path / request.param)

    return image


@pytest.fixture
def scene(tmp_path):
    return write_raster(tmp_path / "image.tif", PIXELS)


def edit_band(path, change):
    dataset = gdal.Open(str(path), gdal.GA_Update)
    change(dataset.GetRasterBand(1))


def grid(size, right=0, down=0):
    return (WEST + right, size, 0, NORTH - down, 0, -size)


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ("L_SR_B7.TIF L_ST_B10.TIF L_SR_B2.TIF", [2, 0, 1]),
        (
            "a/R20m/B11_20m a/R20m/B8A_20m a/R10m/B08_10m a/R60m/B09_60m",
            [2, 1, 3, 0],
        ),
        ("june_band10.tif june_band2.tif may_band10.tif may_band2.tif", [1, 0, 3, 2]),
        ("june/B2.tif may/B1.tif", [0, 1]),
        ("red.tif green.tif feb10.tif feb2.tif S2B_2024.tif S2B_2023.tif", [0, 1, 2, 3, 4, 5]),
    ],
)
def test_only_one_scenes_band_files_are_sorted(given, expected):
    assert stacking_order(given.split()) == expected


def test_band_files_keep_their_type_and_get_their_names(stacked, tmp_path):
    files = [
        write_raster(tmp_path / f"scene_B{n:02}.tif", PIXELS[..., i])
        for i, n in enumerate((1, 2, 10))
    ]
    image = stacked(*files[::-1])
    assert_array_equal(image.values, PIXELS)
    assert (image.names, image.dtype) == (["B1", "B2", "B10"], np.uint16)


def test_two_dates_have_bands_of_different_names(stacked, scene, tmp_path):
    image = stacked(write_raster(tmp_path / "may.tif", PIXELS[::-1]), scene)
    assert_array_equal(image.values, np.dstack([PIXELS[::-1], PIXELS]))
    assert image.names[::3] == ["Band 1", "Band 1 #2"]


def test_the_first_that_is_about_the_finest_sets_the_grid(stacked, scene, tmp_path):
    coarse = write_raster(tmp_path / "coarse.tif", PIXELS[:12, :15, 0], geotransform=grid(20))
    near = write_raster(tmp_path / "near.tif", PIXELS[..., 0], geotransform=grid(9.6))
    finer = write_raster(tmp_path / "finer.tif", PIXELS[..., 0], geotransform=grid(9.4))
    image = stacked(coarse, scene, near)
    assert image.geotransform == GEOTRANSFORM
    assert_array_equal(image.values[..., 0], PIXELS[:12, :15, 0].repeat(2, 0).repeat(2, 1))
    assert stacked(scene, finer).geotransform == pytest.approx(grid(9.4))


def test_what_is_cut_off_or_left_empty_is_said(run, stacked, scene, tmp_path):
    heights = noise(1, np.int16, (8, 10))[..., 0] - 6000
    image = stacked(
        scene, write_raster(tmp_path / "dem.tif", heights, None, geotransform=grid(30, 150, -10))
    )
    expected = np.full((24, 30), np.nan)
    expected[:23, 15:] = heights.repeat(3, 0).repeat(3, 1)[1:, :15]
    assert_array_equal(image.values, np.dstack([PIXELS, expected]))
    assert "52% of dem.tif lies outside" in run.log and "does not reach 52%" in run.log


@pytest.mark.parametrize("geotransform", [GEOTRANSFORM, (WEST, 8, 6, NORTH, 6, -8)])
def test_a_raster_in_degrees_lands_in_the_right_place(stacked, tmp_path, geotransform):
    """Its values are its own longitudes and latitudes. The grid may be rotated."""
    step, west, north = 0.0002, -87.01, 40.66
    rows, columns = np.mgrid[:100, :100] + 0.5
    degrees = np.dstack([west + step * columns, north - step * rows])
    other = write_raster(
        tmp_path / "o.tif", degrees, None, "EPSG:4326", (west, step, 0, north, 0, -step)
    )
    image = stacked(other, write_raster(tmp_path / "a.tif", PIXELS, geotransform=geotransform))
    assert (image.geotransform, image.epsg) == (geotransform, 32616)
    assert_array_equal(image.values[..., 2:], PIXELS)
    convert = osr.CoordinateTransformation(*(spatial_reference(epsg(n)) for n in (32616, 4326)))
    centres = [
        gdal.ApplyGeoTransform(geotransform, c + 0.5, r + 0.5) for r, c in np.ndindex(24, 30)
    ]
    expected = np.array(convert.TransformPoints(centres))[:, :2].reshape(24, 30, 2)
    assert_allclose(image.values[..., :2], expected, rtol=0, atol=0.51 * step)


def test_each_keeps_its_own_nodata_and_scale(stacked, tmp_path):
    first = write_raster(tmp_path / "a.tif", np.array([[0, 255, 7]], np.uint8), 255)
    second = write_raster(tmp_path / "b.tif", np.array([[255, 0, 2**24 + 1]], np.int32), 0)
    edit_band(first, lambda band: band.SetScale(0.5))
    assert_array_equal(
        stacked(first, second).values[0].T, [[0, np.nan, 3.5], [255, np.nan, 2**24 + 1]]
    )


def test_what_is_set_on_a_layer_counts(stacked, scene, tmp_path):
    layer = QgsRasterLayer(str(write_raster(tmp_path / "a.tif", PIXELS[..., 0], crs="EPSG:32617")))
    layer.setCrs(QgsCoordinateReferenceSystem("EPSG:32616"))
    layer.dataProvider().setUserNoDataValue(1, [QgsRasterRange(1000, 5000)])
    hidden = (PIXELS[..., 0] >= 1000) & (PIXELS[..., 0] <= 5000)
    expected = np.dstack([PIXELS, np.where(hidden, np.nan, PIXELS[..., 0])])
    assert_array_equal(stacked(scene, layer).values, expected)


def test_transparency_becomes_nodata(run, stacked, tmp_path):
    photo = noise(4, np.uint8)
    photo[..., 3] = np.where(photo[..., 3] < 50, 0, 255)
    image = stacked(
        write_raster(tmp_path / "a.tif", photo, options=["ALPHA=YES", "PHOTOMETRIC=RGB"])
    )
    assert_array_equal(image.values, np.where(photo[..., 3:], photo[..., :3], np.nan))
    assert "Left out band 4" in run.log


@pytest.mark.parametrize("as_band_files", [False, True])
def test_undeclared_fill_is_found_before_other_bands_hide_it(run, stacked, tmp_path, as_band_files):
    pixels, roads = PIXELS.copy(), (np.mgrid[:24, :30][0] == 12).astype(np.uint8)
    pixels[:, :8] = 0
    parts = {f"B{n + 1}": pixels[..., n] for n in range(3)} if as_band_files else {"a": pixels}
    files = [write_raster(tmp_path / f"{n}.tif", p) for n, p in (parts | {"roads": roads}).items()]
    assert_array_equal(stacked(*files).values, np.dstack([np.where(pixels, pixels, np.nan), roads]))
    assert "fill that it does not declare" in run.log
    assert_array_equal(stacked(*files, FIND_FILL=False).values, np.dstack([pixels, roads]))


def test_an_envi_header_with_a_line_too_long_for_gdal(stacked, tmp_path):
    path = write_raster(tmp_path / "a.bsq", PIXELS.byteswap(), driver="ENVI")
    header = path.with_suffix(".hdr").read_text().replace("byte order = 0\n", "")
    long = "note = {" + "1, " * 6000 + "1}"
    path.with_suffix(".hdr").write_text(f"{header}{long}\nbyte order = 1\n")
    assert_array_equal(stacked(path).values, PIXELS)
    assert not any("/vsimem/" in each.read_text() for each in tmp_path.glob("*.vrt"))


def test_classes_are_not_averaged(stacked, tmp_path):
    path = write_raster(tmp_path / "soil.tif", np.tile(np.uint8([[1, 1], [1, 9]]), (4, 4)))
    assert (stacked(path, RESOLUTION=20).values == 3).all()
    colours = gdal.ColorTable()
    colours.SetColorEntry(9, (255, 0, 0))
    edit_band(path, lambda band: band.SetColorTable(colours))
    assert (stacked(path, RESOLUTION=20).values == 1).all()


def test_rasters_without_a_place_stack_only_on_the_same_grid(stacked, refused, scene, tmp_path):
    bare = write_raster(tmp_path / "bare.tif", PIXELS, crs=None, geotransform=None)
    assert_array_equal(stacked(bare, bare).values, np.dstack([PIXELS, PIXELS]))
    given = {"INPUTS": [str(scene), str(bare)], "OUTPUT": tmp_path / "no.tif"}
    assert "bare.tif has no georeferencing" in refused("prepare", **given)


def test_a_vrt_leaves_its_inputs_style_alone(run, scene):
    scene.with_suffix(".qml").write_text("<qgis/>")
    run("prepare", INPUTS=[str(scene)], OUTPUT=scene.with_suffix(".vrt"))
    assert scene.with_suffix(".qml").read_text() == "<qgis/>"


def test_mistakes_are_refused(refused, scene, tmp_path):
    def message(*inputs, output="no.tif", **more):
        return refused("prepare", INPUTS=[*map(str, inputs)], OUTPUT=tmp_path / output, **more)

    far = write_raster(tmp_path / "far.tif", PIXELS, geotransform=grid(10, 5000))
    assert "far.tif does not overlap image.tif" in message(scene, far)
    assert "cannot open" in message(scene, tmp_path / "missing.tif")
    assert "Give a PRODUCT" in message()
    assert "Give metres" in message(scene, RESOLUTION=0.0005)
    assert "would overwrite" in message(far, scene, output=scene.name)
    assert ".tif or .vrt" in message(scene, output="no.png")
    assert not (tmp_path / "no.tif").exists()


@pytest.mark.parametrize("name", ["stack.tif", "stack.vrt"])
def test_a_stack_with_empty_tiles_is_classified(run, tiny, tmp_path, name):
    wide = write_raster(tmp_path / "wide.tif", np.pad(tiny.pixels, ((0, 200), (0, 300), (0, 0))), 0)
    dem = write_raster(tmp_path / "dem.tif", noise(1, np.int16, (8, 10)), geotransform=grid(30))
    run("prepare", INPUTS=[str(wide), str(dem)], OUTPUT=tmp_path / name)
    run("classify", **tiny.quick | {"INPUT": tmp_path / name}, OUTPUT=tmp_path / "map.tif")
    assert_array_equal(read_raster(tmp_path / "map.tif"), np.pad(tiny.truth, ((0, 200), (0, 300))))


def test_keys_after_a_very_long_line_of_an_envi_header_count(stacked, tmp_path):
    (path := tmp_path / "cube.dat").write_bytes(PIXELS.transpose(0, 2, 1).astype(">u2").tobytes())
    wavelengths = ", ".join(f"{400 + 100 * n}.{'0' * 4000}" for n in range(3))
    path.with_suffix(".hdr").write_text(
        f"ENVI\nsamples = 30\nlines = 24\nbands = 3\ndata type = 12\n"
        f"wavelength = {{{wavelengths}}}\ninterleave = bil\nbyte order = 1\n"
        f"map info = {{UTM, 1, 1, {WEST}, {NORTH}, 10, 10, 16, North, WGS-84}}\n"
    )
    image = stacked(path)
    assert_array_equal(image.values, PIXELS)
    assert image.wavelengths == [400, 500, 600] and image.geotransform == GEOTRANSFORM
