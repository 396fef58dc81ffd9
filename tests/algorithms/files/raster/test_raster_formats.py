"""An ordinary file gives the same map as its clean twin."""

import numpy as np
import pytest
from osgeo import gdal
from qgis.core import QgsCoordinateReferenceSystem, QgsRasterLayer, QgsRasterRange

from hyperpursuit.algorithms.files.gdal_calls import gdal_errors
from hyperpursuit.algorithms.files.raster.bands import describe_bands
from hyperpursuit.algorithms.files.raster.raster_file import RasterFile
from hyperpursuit.algorithms.files.raster.raster_input import RasterInput
from hyperpursuit.core.grid.windows import Window

from builders import GEOTRANSFORM, memory_layer, read_raster, write_raster
from raster_tools import QUICK, edit_bands, stack, translate

HOLE = np.s_[5:8, 4:25]


@pytest.fixture
def mapped(run, tiny, tmp_path):
    def classify(scene, **more):
        inputs = tiny.inputs | QUICK | {"INPUT": scene, "OUTPUT": tmp_path / "map.tif"}
        return read_raster(run("classify", **inputs | more)["OUTPUT"])

    return classify


@pytest.fixture
def holed(tiny):
    truth = tiny.truth.copy()
    truth[HOLE] = 0
    return truth


def with_hole(pixels, value, band=slice(None)):
    pixels = pixels.astype(type(value)) if isinstance(value, np.generic) else pixels.copy()
    pixels[(*HOLE, band)] = value
    return pixels


@pytest.mark.parametrize(
    ("name", "driver", "options"),
    [
        ("band.tif", "GTiff", ["INTERLEAVE=BAND"]),
        ("tiles.tif", "GTiff", ["TILED=YES", "BLOCKXSIZE=16", "BLOCKYSIZE=16"]),
        ("lzw.tif", "GTiff", ["COMPRESS=LZW", "BLOCKYSIZE=5"]),
        ("big_endian.tif", "GTiff", ["ENDIANNESS=BIG"]),
        ("cog.tif", "COG", []),
        ("scene.vrt", "VRT", []),
        ("scene.bsq", "ENVI", ["INTERLEAVE=BSQ"]),
        ("scene.bil", "ENVI", ["INTERLEAVE=BIL"]),
        ("scene.bip", "ENVI", ["INTERLEAVE=BIP"]),
        ("scene.img", "HFA", []),
        ("été 東京 снимок.tif", "GTiff", []),
    ],
)
@pytest.mark.parametrize("bands", ["", "1,3-5"])
def test_formats(mapped, tiny, tmp_path, name, driver, options, bands):
    scene = translate(tmp_path / name, tiny.scene, format=driver, creationOptions=options)
    assert (mapped(scene, BANDS=bands) == tiny.truth).all()


@pytest.mark.parametrize(
    ("interleave", "axes"), [("bsq", (2, 0, 1)), ("bil", (0, 2, 1)), ("bip", (0, 1, 2))]
)
@pytest.mark.parametrize("wrapped", [False, True])
def test_envi_with_an_offset_and_the_other_byte_order(tiny, tmp_path, interleave, axes, wrapped):
    path = tmp_path / "cube.dat"
    path.write_bytes(b"x" * 13 + tiny.pixels.transpose(axes).astype(">u2").tobytes())
    path.with_suffix(".hdr").write_text(
        "ENVI\nsamples = 30\nlines = 24\nbands = 6\nheader offset = 13\ndata type = 12\n"
        f"interleave = {interleave}\nbyte order = 1\n"
    )
    source = translate(tmp_path / "cube.vrt", path, format="VRT") if wrapped else path
    with RasterFile(RasterInput.of(QgsRasterLayer(str(source)))) as file:
        for window in (Window(0, 0, 24, 30), Window(5, 0, 3, 30), Window(20, 7, 4, 9)):
            for numbers in ([1, 2, 3, 4, 5, 6], [4], [6, 1, 2]):
                expected = tiny.pixels[window.slices][..., np.array(numbers) - 1]
                assert (file.read(window, numbers) == expected).all()


def test_a_netcdf_subdataset(mapped, refused, tiny, tmp_path):
    path = translate(
        tmp_path / "scene.nc", tiny.scene, format="netCDF", outputType=gdal.GDT_Float32
    )
    single = translate(tmp_path / "single.tif", tiny.scene, bandList=[2])
    assert (mapped(QgsRasterLayer(f'NETCDF:"{path}":Band2')) == mapped(single)).all()
    message = refused("classify", **tiny.inputs | {"INPUT": path}, OUTPUT=tmp_path / "m.tif")
    assert "several rasters" in message
    assert f'NETCDF:"{path}":Band2' in message


def test_an_envi_header_in_place_of_its_data_is_explained(refused, tiny, tmp_path):
    header = translate(tmp_path / "envi.img", tiny.scene, format="ENVI").with_suffix(".hdr")
    message = refused("classify", **tiny.inputs | {"INPUT": header}, OUTPUT=tmp_path / "m.tif")
    assert "data file" in message


@pytest.mark.parametrize("dtype", ["u1", "i2", "u4", "i4", "i8", "f4", "f8"])
def test_number_types(mapped, tiny, tmp_path, dtype):
    scene = write_raster(tmp_path / "typed.tif", (tiny.pixels // 20).astype(dtype))
    assert (mapped(scene) == tiny.truth).all()


def test_signed_bytes(mapped, run, tiny, tmp_path):
    values = (tiny.pixels // 20 - 125).astype(np.int8)
    scene = write_raster(tmp_path / "i1.tif", values.view("u1"), options=["PIXELTYPE=SIGNEDBYTE"])
    inputs = tiny.inputs | {"INPUT": scene, "OUTPUT": tmp_path / "bands.tif"}
    chosen = [int(n) - 1 for n in run("selectbands", **inputs, N_FEATURES=2)["SELECTED"].split(",")]
    assert (read_raster(tmp_path / "bands.tif") == values[..., chosen]).all()


def test_a_vrt_of_mixed_types_and_nodata_values(mapped, tiny, holed, tmp_path):
    marks = [np.uint16(65535), np.float32(-9999.9), np.int16(-32768), np.float64(-1e10)]
    files = []
    for band, mark in enumerate(marks):
        pixels = tiny.pixels[..., band].astype(type(mark))
        pixels[5:8, 4 + 6 * band : min(10 + 6 * band, 25)] = mark
        files.append(write_raster(tmp_path / f"{band}.tif", pixels, nodata=float(mark)))
    assert (mapped(stack(tmp_path / "stack.vrt", files)) == holed).all()


@pytest.mark.parametrize(
    ("value", "declared"),
    [
        (np.uint16(65535), 65535),
        (np.uint16(0), 0),
        (np.int16(-9999), -9999),
        (np.float32(np.nan), None),
        (np.float32(np.nan), np.nan),
        (np.float32(-np.inf), None),
        (np.float32(np.inf), -9999),
        (np.finfo("f4").min, -3.40282e38),
        (np.finfo("f8").min, float(np.finfo("f8").min)),
    ],
)
def test_nodata_in_one_band(mapped, tiny, holed, tmp_path, value, declared):
    scene = write_raster(tmp_path / "holed.tif", with_hole(tiny.pixels, value, 2), nodata=declared)
    assert (mapped(scene) == holed).all()


def test_a_nodata_value_that_the_type_cannot_hold_hides_nothing(mapped, tiny, tmp_path):
    scene = translate(tmp_path / "scene.vrt", tiny.scene, format="VRT")
    edit_bands(scene, lambda band: band.SetNoDataValue(int(tiny.pixels[0, 0, 0]) - 65536))
    assert (mapped(scene) == tiny.truth).all()


def test_undeclared_fill_is_nodata_only_where_every_band_is_zero(mapped, tiny, holed, tmp_path):
    pixels = with_hole(tiny.pixels, 0)
    pixels[23, 0, 1:] = 0
    found = mapped(write_raster(tmp_path / "fill.tif", pixels))
    assert ((found == 0) == (holed == 0)).all()


def test_one_band_may_be_zero(mapped, tiny, tmp_path):
    pixels = (tiny.truth - 1) * 50 + np.random.default_rng(0).integers(0, 3, tiny.truth.shape)
    assert (mapped(write_raster(tmp_path / "one.tif", pixels.astype("u1"))) == tiny.truth).all()


def test_a_mask_band(mapped, tiny, holed):
    with gdal_errors("Cannot add a mask", ""):
        dataset = gdal.Open(str(tiny.scene), gdal.GA_Update)
    dataset.CreateMaskBand(gdal.GMF_PER_DATASET)
    dataset.GetRasterBand(1).GetMaskBand().WriteArray(np.where(holed, 255, 0).astype("u1"))
    del dataset
    assert (mapped(tiny.scene) == holed).all()


def test_an_alpha_band_is_a_mask_unless_it_is_asked_for(mapped, run, tiny, holed, tmp_path):
    alpha = np.where(holed, tiny.pixels[..., 0] + 1, 0).astype("u2")
    scene = write_raster(tmp_path / "alpha.tif", np.dstack([tiny.pixels, alpha]))
    edit_bands(scene, lambda band: band.SetColorInterpretation(gdal.GCI_AlphaBand), [7])
    assert (mapped(scene) == holed).all()
    assert "(BANDS) to 1-7" in run.log
    assert (mapped(scene, BANDS="1-7") != 0).all()


def test_nodata_set_on_the_layer_in_scaled_values(mapped, tiny, holed, tmp_path):
    scene = write_raster(tmp_path / "holed.tif", with_hole(tiny.pixels, 7777, 1))
    edit_bands(scene, lambda band: band.SetScale(0.0001))
    layer = QgsRasterLayer(str(scene))
    layer.dataProvider().setUserNoDataValue(2, [QgsRasterRange(0.7777, 0.7777)])
    assert (mapped(layer) == holed).all()


def test_nodata_switched_off_on_the_layer(mapped, tiny, tmp_path):
    scene = write_raster(tmp_path / "a.tif", tiny.pixels, nodata=int(tiny.pixels[0, 0, 0]))
    layer = QgsRasterLayer(str(scene))
    assert mapped(layer)[0, 0] == 0
    for band in range(1, 7):
        layer.dataProvider().setUseSourceNoDataValue(band, False)
    assert (mapped(layer) == tiny.truth).all()


def test_useless_bands_are_dropped_and_named(mapped, run, tiny, tmp_path):
    ones = np.ones(tiny.truth.shape)
    empty_under_training = np.full(tiny.truth.shape, np.nan)
    empty_under_training[0] = 5
    extra = [ones * np.nan, empty_under_training, ones * 7, ones * 0, tiny.pixels[..., 1]]
    scene = write_raster(tmp_path / "junk.tif", np.dstack([tiny.pixels, *extra]).astype("f4"))
    assert (mapped(scene) == tiny.truth).all()
    assert "bands 7-8: empty" in run.log
    assert "bands 9-10: constant" in run.log
    assert "band 11: a copy" in run.log


def test_an_envi_header(run, tiny, holed, tmp_path):
    pixels = with_hole(tiny.pixels, np.int16(-99))
    pixels[::2, :, 1] = -99
    scene = write_raster(tmp_path / "cube.bil", pixels, driver="ENVI", options=["INTERLEAVE=BIL"])
    with scene.with_suffix(".hdr").open("a") as header:
        header.write(
            "data ignore value = -99\nbbl = {1, 0, 1,\n 1, 1.0, 0.0}\n"
            "wavelength units = Micrometers\nwavelength = {0.45, 0.55, 0.65, 0.85, 1.6, 2.2}\n"
        )
    outputs = {"OUTPUT": tmp_path / "map.tif", "MODEL": tmp_path / "model.json"}
    run("classify", **tiny.inputs | QUICK | {"INPUT": scene}, **outputs)
    assert (read_raster(outputs["OUTPUT"]) == holed).all()
    assert "bands 2,6: marked" in run.log
    assert '"wavelength":1600.0' in outputs["MODEL"].read_text()


def test_wavelengths_from_a_netcdf_dimension(tiny, tmp_path):
    path = tmp_path / "cube.nc"
    with gdal_errors("Cannot write the cube", ""):
        root = gdal.GetDriverByName("netCDF").CreateMultiDimensional(str(path)).GetRootGroup()
        axes = [
            root.CreateDimension(n, "", "", size)
            for n, size in (("wavelength", 6), ("y", 24), ("x", 30))
        ]
        kind = gdal.ExtendedDataType.Create(gdal.GDT_Float64)
        root.CreateMDArray("wavelength", axes[:1], kind).Write(np.arange(400.0, 1000, 100))
        root.CreateMDArray("radiance", axes, kind).Write(np.ones((6, 24, 30)))
        del root, axes
    with RasterFile(RasterInput.of(QgsRasterLayer(f'NETCDF:"{path}":radiance'))) as file:
        assert [band.wavelength for band in describe_bands(file)] == list(range(400, 1000, 100))


@pytest.mark.parametrize(
    "describe",
    [
        lambda band, nm: band.SetDescription(f"B{band.GetBand()} ({nm} nm)"),
        lambda band, nm: band.SetMetadataItem("CENTRAL_WAVELENGTH_UM", str(nm / 1000), "IMAGERY"),
        lambda band, nm: band.SetMetadata({"Wavelength": str(nm), "wavelength_units": "Unknown"}),
    ],
)
def test_wavelengths_from_names_and_metadata(tiny, describe):
    edit_bands(tiny.scene, lambda band: describe(band, 400 + 50 * band.GetBand()))
    with RasterFile(RasterInput.of(QgsRasterLayer(str(tiny.scene)))) as file:
        assert [band.wavelength for band in describe_bands(file)] == list(range(450, 701, 50))


def test_a_rotated_grid(mapped, tiny, tmp_path):
    rotated = (GEOTRANSFORM[0], 8, 6, GEOTRANSFORM[3], 6, -8)
    scene = write_raster(tmp_path / "rotated.tif", tiny.pixels, geotransform=rotated)
    places = [
        (*gdal.ApplyGeoTransform(rotated, c + 0.5, r + 0.5), int(tiny.truth[r, c]))
        for r in (2, 9, 20)
        for c in range(0, 30, 2)
    ]
    points = memory_layer([(f"POINT({x} {y})", k) for x, y, k in places], geometry="Point")
    assert (mapped(scene, TRAINING=points) == tiny.truth).all()
    assert gdal.Open(str(tmp_path / "map.tif")).GetGeoTransform() == rotated


def test_no_georeferencing(mapped, tiny, tmp_path):
    scene = write_raster(tmp_path / "bare.tif", tiny.pixels, crs=None, geotransform=None)
    rows = [(f"LINESTRING({x} -0.5, {x} -20.5)", x // 10 + 1) for x in (4, 14, 24)]
    lines = memory_layer(rows, geometry="LineString", crs="")
    assert (mapped(scene, TRAINING=lines) == tiny.truth).all()
    written = gdal.Open(str(tmp_path / "map.tif"))
    assert (written.GetProjection(), written.GetGeoTransform(True)) == ("", None)


def test_a_crs_overridden_in_qgis(mapped, tiny, tmp_path):
    layer = QgsRasterLayer(str(write_raster(tmp_path / "wrong.tif", tiny.pixels, crs="EPSG:32633")))
    layer.setCrs(QgsCoordinateReferenceSystem("EPSG:32616"))
    assert (mapped(layer) == tiny.truth).all()
    assert QgsRasterLayer(str(tmp_path / "map.tif")).crs().authid() == "EPSG:32616"


def test_a_crs_without_a_code(mapped, tiny, tmp_path):
    crs = "PROJ:+proj=tmerc +lon_0=-87 +k=0.9996 +x_0=501000 +datum=WGS84"
    moved = (GEOTRANSFORM[0] + 1000, *GEOTRANSFORM[1:])
    scene = write_raster(tmp_path / "own.tif", tiny.pixels, crs=crs, geotransform=moved)
    assert (mapped(scene) == tiny.truth).all()
    written, original = (gdal.Open(str(p)).GetSpatialRef() for p in (tmp_path / "map.tif", scene))
    assert written.IsSame(original)
