"""Rasters that are not what they seem, and ground that is taken out of them."""

import numpy as np
import pytest
from osgeo import gdal
from qgis.core import QgsApplication, QgsProject, QgsRasterLayer

from hyperpursuit.algorithms.files.gdal_calls import gdal_errors
from hyperpursuit.algorithms.files.raster.bands import describe_bands
from hyperpursuit.algorithms.files.raster.raster_file import RasterFile
from hyperpursuit.algorithms.files.raster.raster_input import RasterInput
from hyperpursuit.algorithms.files.raster.scene import RasterScene
from hyperpursuit.core.errors import HyperpursuitError
from hyperpursuit.core.grid.windows import Window

from builders import CRS, GEOTRANSFORM, NORTH, SAMPLE, WEST, read_raster, write_raster
from raster_tools import edit_bands, translate

TOP = np.indices((24, 30))[0] < 2  # it cuts through the first row of plots


@pytest.fixture
def mapped(run, tiny, tmp_path):
    def classify(scene=tiny.scene, **more):
        outputs = {"OUTPUT": tmp_path / "map.tif", "MODEL": tmp_path / "model.json"}
        return read_raster(
            run("classify", **tiny.quick | {"INPUT": scene} | more, **outputs)["OUTPUT"]
        )

    return classify


@pytest.fixture
def failure(refused, tiny, tmp_path):
    return lambda **more: refused("classify", **tiny.quick | more, OUTPUT=tmp_path / "no.tif")


def with_top(pixels, value):
    return np.where(TOP[..., None], value, pixels).astype(type(value))


@pytest.mark.parametrize("value", [np.float32(-9999), np.uint16(65535), np.int16(1), np.int16(0)])
def test_fill_gives_the_model_and_the_map_of_nodata(mapped, run, tiny, tmp_path, value):
    pixels, results = with_top(tiny.pixels, value), []
    for nodata in (float(value), None):
        scene = write_raster(tmp_path / f"{nodata}.tif", pixels, nodata)
        edit_bands(scene, lambda band: (band.SetScale(1e-4), band.SetOffset(-0.1)))
        assert (mapped(scene) == tiny.truth * ~TOP).all()
        assert run.log.count("FIND_FILL=false") == (nodata is None)
        results.append((tmp_path / "model.json").read_text())
    assert results[0] == results[1]
    files = {"INPUT": scene, "MODEL": tmp_path / "model.json", "OUTPUT": tmp_path / "again.tif"}
    assert (read_raster(run("predict", **files)["OUTPUT"]) == tiny.truth * ~TOP).all()
    assert mapped(scene, FIND_FILL=False).all()


@pytest.mark.parametrize("quality", [50, 75, 95])
def test_a_white_border_is_found_in_a_jpeg_and_its_fringe_is_left(tmp_path, quality):
    rows, columns = np.indices((145, 145))
    border = rows + columns / 4 < 60
    photo = read_raster(SAMPLE / "scene.tif")[..., [28, 16, 8]] // 40
    photo = write_raster(tmp_path / "a.tif", np.where(border[..., None], 255, photo).astype("u1"))
    path = translate(tmp_path / "a.jpg", photo, creationOptions=[f"QUALITY={quality}"])
    with RasterFile(RasterInput.of(QgsRasterLayer(str(path)))) as file:
        scene = RasterScene(file, describe_bands(file))
        (pixels, valid), _ = scene.read_with_gaps(Window(0, 0, 145, 145))
    assert not valid[rows + columns / 4 < 40].any()
    assert valid[(pixels != 255).any(axis=2)].all()


def test_a_dropped_band_does_not_hide_fill_from_training(mapped, run, tiny, tmp_path):
    pixels = np.dstack([with_top(tiny.pixels, np.uint16(65535)), np.full(TOP.shape, 7, "u2")])
    assert (mapped(write_raster(tmp_path / "a.tif", pixels)) == tiny.truth * ~TOP).all()
    assert "12 pixels left out" in run.log


@pytest.mark.parametrize("form", ["same", "coarse", "degrees", "float"])
def test_excluded_ground_is_nodata_in_training_and_in_the_map(mapped, run, tiny, tmp_path, form):
    mapped(write_raster(tmp_path / "holed.tif", with_top(tiny.pixels, np.uint16(9)), nodata=9))
    model = (tmp_path / "model.json").read_text()
    path = write_raster(tmp_path / "clouds.tif", TOP.astype("u2") * 21824)
    if form == "coarse":  # and it reaches only part of the image
        write_raster(path, np.ones((1, 15), "u1"), geotransform=(WEST, 20, 0, NORTH, 0, -20))
    elif form == "float":
        write_raster(path, np.where(TOP, 0.3, np.nan))
    elif form == "degrees":
        with gdal_errors("Cannot warp", ""):
            gdal.Warp(str(tmp_path / "w.tif"), str(path), dstSRS="EPSG:4326", width=300, height=240)
        path = tmp_path / "w.tif"
    assert (mapped(EXCLUDE=path) == tiny.truth * ~TOP).all()
    assert (tmp_path / "model.json").read_text() == model
    files = {"INPUT": tiny.scene, "EXCLUDE": path, "OUTPUT": tmp_path / "out.tif"}
    run("transform", **files, MODEL=tmp_path / "model.json")
    assert (np.isnan(read_raster(files["OUTPUT"])[..., 0]) == TOP).all()
    run("selectbands", **tiny.inputs | files, N_FEATURES=1)
    assert (np.isnan(read_raster(files["OUTPUT"])) == TOP).all()


def test_selected_bands_have_the_fill_of_the_whole_image(run, tiny, tmp_path):
    files = tiny.inputs | {"INPUT": tmp_path / "a.tif", "OUTPUT": tmp_path / "band.tif"}
    write_raster(files["INPUT"], pixels := with_top(tiny.pixels, np.uint16(65535)))
    band = int(run("selectbands", **files, N_FEATURES=1)["SELECTED"]) - 1
    pixels[22:, :, band] = 65535  # saturated in this band alone
    write_raster(files["INPUT"], pixels)
    run("selectbands", **files, N_FEATURES=1)
    expected = np.where(TOP, np.nan, pixels[..., band])
    assert np.array_equal(read_raster(files["OUTPUT"]), expected, equal_nan=True)


def test_masks_that_cannot_be_meant(failure, tiny, tmp_path):
    ones = np.ones(TOP.shape, "u1")
    assert "one band" in failure(EXCLUDE=tiny.scene)
    assert "keeps only 0" in failure(EXCLUDE=write_raster(tmp_path / "all.tif", ones))
    far = write_raster(tmp_path / "far.tif", ones, crs="EPSG:32617")
    assert "does not overlap" in failure(EXCLUDE=far)


def test_a_class_map_is_no_image(mapped, failure, tiny, tmp_path):
    mapped()
    assert "is a class map" in failure(INPUT=tmp_path / "map.tif")
    assert "is a class map" in failure(INPUT=write_raster(tmp_path / "bare.tif", tiny.truth * 1.0))


def test_the_dialog_offers_the_image_and_not_the_last_map(mapped, tiny, tmp_path):
    mapped()
    project = QgsProject.instance()
    image = project.addMapLayer(QgsRasterLayer(str(tiny.scene)))
    project.addMapLayer(QgsRasterLayer(str(tmp_path / "map.tif")))
    algorithm = QgsApplication.processingRegistry().createAlgorithmById("hyperpursuit:classify")
    offered, expected = algorithm.parameterDefinition("INPUT").defaultValueForGui(), image.id()
    project.clear()
    assert offered == expected


def test_a_paletted_image_is_read_as_its_colours(mapped, tiny, tmp_path):
    random, table = np.random.default_rng(0), gdal.ColorTable()
    indices = (3 * random.integers(1, 80, TOP.shape) + tiny.truth - 1) * ~TOP
    for index in range(256):
        colour = random.integers(20, 40, 3) + 150 * (np.arange(3) == index % 3)
        table.SetColorEntry(index, tuple(colour.tolist()))
    scene = write_raster(tmp_path / "scan.tif", indices.astype("u1"), nodata=0)
    edit_bands(scene, lambda band: band.SetColorTable(table))
    assert (mapped(scene) == tiny.truth * ~TOP).all()


def test_control_points_get_the_right_advice(mapped, failure, tiny, tmp_path):
    corners = [(0, 0), (30, 0), (0, 24)]
    points = [gdal.GCP(WEST + 10 * x, NORTH - 10 * y, 0, x, y) for x, y in corners]
    scene = translate(tmp_path / "points.tif", tiny.scene, GCPs=points, outputSRS=CRS)
    assert "Warp" in failure(INPUT=scene)
    with gdal_errors("Cannot warp", ""):
        gdal.Warp(str(tmp_path / "warped.tif"), str(scene))
    assert (mapped(tmp_path / "warped.tif") == tiny.truth).all()


@pytest.mark.parametrize("driver", ['NETCDF:"{}":cube', 'HDF5:"{}"://cube'])
@pytest.mark.parametrize("names", [("wavelength", "y", "x"), ("a", "b", "c")])
@pytest.mark.parametrize("order", [(0, 1, 2), (1, 2, 0), (1, 0, 2)])
def test_a_cube_is_read_only_if_its_bands_come_first(tmp_path, driver, names, order):
    cube = read_raster(SAMPLE / "scene.tif")[:40, :50, ::4].transpose(2, 0, 1)
    cube, path = cube.transpose(order).astype(float, order="C"), tmp_path / "cube.nc"
    with gdal_errors("Cannot write the cube", ""):
        root = gdal.GetDriverByName("netCDF").CreateMultiDimensional(str(path)).GetRootGroup()
        axes = [root.CreateDimension(names[i], "", "", n) for i, n in zip(order, cube.shape)]
        root.CreateMDArray("cube", axes, gdal.ExtendedDataType.Create(gdal.GDT_Float64)).Write(cube)
        del root, axes
    layer = RasterInput.of(QgsRasterLayer(driver.format(path)))
    if order == (0, 1, 2):
        assert RasterFile(layer).shape == (40, 50)
    else:
        with pytest.raises(HyperpursuitError, match="prepare"):
            RasterFile(layer)


@pytest.mark.parametrize(("interleave", "axes"), [("bsq", (2, 0, 1)), ("bil", (0, 2, 1))])
def test_keys_after_a_very_long_line_of_an_envi_header(tiny, tmp_path, interleave, axes):
    path = tmp_path / "a & b.dat"
    path.write_bytes(with_top(tiny.pixels, np.uint16(77)).transpose(axes).astype(">u2").tobytes())
    wavelengths = ", ".join(f"{400 + 100 * n}.{'0' * 3000}" for n in range(6))
    path.with_suffix(".hdr").write_text(
        f"ENVI\nsamples = 30\nlines = 24\nbands = 6\ndata type = 12\n"
        f"wavelength = {{{wavelengths}}}\n"
        f"interleave = {interleave}\nbyte order = 1\ndata ignore value = 77\n"
        f"map info = {{UTM, 1, 1, {WEST}, {NORTH}, 10, 10, 16, North, WGS-84}}\n"
    )
    with RasterFile(RasterInput.of(QgsRasterLayer(str(path)))) as file:
        file.finds_fill = False
        scene = RasterScene(file, describe_bands(file))
        (pixels, valid), _ = scene.read_with_gaps(Window(0, 0, 24, 30))
    assert (valid == ~TOP).all() and (pixels[valid] == tiny.pixels[valid]).all()
    assert scene.bands[-1].wavelength == 900
    assert (scene.grid.crs.authid(), scene.grid.geotransform) == (CRS, GEOTRANSFORM)
    (stack := tmp_path / "cube.vrt").write_text(
        '<VRTDataset rasterXSize="30" rasterYSize="24"><VRTRasterBand dataType="UInt16" band="1">'
        '<SimpleSource><SourceFilename relativeToVRT="1">a &amp; b.dat</SourceFilename>'
        "</SimpleSource></VRTRasterBand></VRTDataset>"
    )
    with pytest.raises(HyperpursuitError, match="too long"):
        RasterFile(RasterInput.of(QgsRasterLayer(str(stack))))
