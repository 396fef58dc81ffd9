"""`prepare` on each kind of product: the right reflectance at the right place, or a refusal."""

import shutil
from xml.etree import ElementTree

import numpy as np
import pytest
from numpy.testing import assert_allclose
from osgeo import gdal

from hyperpursuit.algorithms.files.products import delivery, sources

import product_mocks as mocks
from builders import write_raster
from product_mocks import read_image


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "download é").mkdir()
    return tmp_path / "download é"


@pytest.fixture
def prepared(run, tmp_path):
    def image(product, name="image.tif", **more):
        return read_image(run("prepare", PRODUCT=product, OUTPUT=tmp_path / name, **more)["OUTPUT"])

    return image


@pytest.fixture
def refusal(refused, tmp_path):
    def message(product, name="image.tif"):
        said = refused("prepare", PRODUCT=product, OUTPUT=tmp_path / name)
        assert not [*tmp_path.glob("image*"), *tmp_path.glob(".hyper*")]
        return said

    return message


def assert_same(values, expected):
    assert_allclose(values, expected, atol=1e-6)


@pytest.mark.parametrize("name", ["image.tif", "image.vrt"])
@pytest.mark.parametrize("make", mocks.MAKERS)
def test_a_product_becomes_its_reflectance_at_its_place(prepared, folder, make, name):
    mock = make(folder)
    image = prepared(mock.path, name)
    assert_same(image.values, mock.masked)
    assert image.wavelengths == pytest.approx(mock.wavelengths)
    assert (image.geotransform, image.epsg) == (pytest.approx(mock.geotransform), mock.epsg)
    assert len(set(image.names)) == len(image.names)
    assert_same(prepared(mock.path, name, MASK_CLOUDS=False).values, mock.clear)


@pytest.mark.parametrize("make", mocks.MAKERS)
def test_the_size_of_the_pieces_changes_nothing(prepared, folder, make, monkeypatch):
    monkeypatch.setattr(sources, "PIECE_BYTES", 500)
    monkeypatch.setattr(sources, "LARGEST_PIECE_BYTES", 700)
    mock = make(folder)
    assert_same(prepared(folder).values, mock.masked)


@pytest.mark.parametrize("make", [mocks.landsat, mocks.sentinel2, mocks.enmap, mocks.neon])
def test_integers_stay_small(prepared, folder, make):
    assert prepared(make(folder).path).dtype.itemsize == 2


@pytest.mark.parametrize(
    ("make", "kind"),
    [(mocks.sentinel2, "zip"), (mocks.landsat, "tar"), (mocks.enmap, "zip"), (mocks.prisma, "zip")],
)
@pytest.mark.parametrize("name", ["image.tif", "image.vrt"])
def test_an_archive_is_read_whatever_it_is_called(prepared, folder, tmp_path, make, kind, name):
    mock = make(folder)
    archive = shutil.make_archive(tmp_path / "archive", kind, folder)
    shutil.rmtree(folder)
    assert_same(prepared(shutil.move(archive, tmp_path / "$value"), name).values, mock.masked)


@pytest.mark.parametrize("suffix", [".txt", ".xml", ".json"])
def test_landsat_metadata_in_each_format_under_any_name(prepared, folder, suffix):
    mock = mocks.landsat(folder)
    assert_same(prepared(mock.path.with_suffix(suffix).rename(folder / "a")).values, mock.masked)


def test_earlier_landsats_have_other_bands(prepared, folder):
    image = prepared(mocks.landsat(folder, sensor="TM").path)
    assert image.names[3:] == ["B4 (830 nm)", "B5 (1650 nm)", "B7 (2215 nm)"]


def test_sentinel2_from_before_the_offset(prepared, folder):
    mock = mocks.sentinel2(folder, offset=None)
    assert_same(prepared(mock.path / "MTD_MSIL2A.xml").values, mock.masked)


@pytest.mark.parametrize("name", ["image.tif", "image.vrt"])
def test_a_coarser_pixel_is_the_mean_unless_any_of_it_is_cloud(prepared, folder, name):
    mock = mocks.sentinel2(folder)
    image = prepared(mock.path, name, RESOLUTION=60)
    means = mock.masked.reshape(6, 6, 8, 6, 12).mean(axis=(1, 3))
    assert_allclose(image.values[:-1], means[:-1], atol=1e-4)  # the last row has saturation


@pytest.mark.parametrize("make", [mocks.neon, mocks.prisma, mocks.tanager])
@pytest.mark.parametrize("name", ["image.tif", "image.vrt"])
def test_a_cube_at_other_resolutions(prepared, folder, make, name):
    mock = make(folder)
    finer = prepared(mock.path, name, RESOLUTION=10).values
    assert_same(finer, mock.masked.repeat(3, 0).repeat(3, 1))
    means = mock.masked.reshape(6, 2, 9, 2, -1).mean(axis=(1, 3))
    assert_allclose(prepared(mock.path, name, RESOLUTION=60).values, means, atol=1e-4)


def test_resolution_is_in_metres_on_a_grid_of_degrees(prepared, folder):
    _, width, _, _, _, height = prepared(mocks.emit(folder).path, RESOLUTION=120).geotransform
    assert (width * 84_400, height * 111_200) == pytest.approx((120, -120), rel=0.01)


@pytest.mark.parametrize("name", ["image.tif", "image.vrt"])
def test_saturation_is_nodata_beside_floats_too(prepared, folder, name):
    mock = mocks.sentinel2(folder)
    heights = np.full((36, 48), 250.5, np.float32)
    image = prepared(mock.path, name, INPUTS=[str(write_raster(folder / "dem.tif", heights))])
    assert_same(image.values, np.dstack([mock.masked, heights]))


def test_emit_in_compressed_chunks_with_no_list_of_good_bands(run, prepared, folder):
    mock = mocks.emit(folder, False, ["COMPRESS=DEFLATE", "BLOCKSIZE=16,32,2"])
    assert_same(prepared(mock.path).values, mock.masked)
    assert "Left out band 3" in run.log


def test_the_log_gives_the_share_of_the_imaged_ground(run, prepared, folder):
    prepared(mocks.landsat(folder).path)  # of 17 columns, two are cloud, one cirrus, one shadow
    assert "23.5% of the scene" in run.log and "cloud 11.8%, cirrus 5.9%, shadow 5.9%" in run.log


@pytest.mark.parametrize(("make", "shown"), [(mocks.landsat, "432"), (mocks.neon, "321")])
def test_it_opens_in_natural_colour(prepared, folder, tmp_path, make, shown):
    image = prepared(make(folder).path)
    style = ElementTree.parse(tmp_path / "image.qml").find(".//rasterrenderer")
    assert "".join(style.get(f"{colour}Band") for colour in ("red", "green", "blue")) == shown
    brightest = np.nanpercentile(image.values[..., int(shown[0]) - 1], 98)
    assert float(style.findtext("redContrastEnhancement/maxValue")) == pytest.approx(brightest)


@pytest.mark.parametrize("make", [mocks.sentinel2, mocks.enmap, mocks.aviris])
def test_a_vrt_copies_no_bands(prepared, folder, tmp_path, make):
    prepared(make(folder).path, "image.vrt")
    assert {path.name for path in tmp_path.glob("*.tif")} <= {"image.vrt.1-mask.tif"}


@pytest.mark.parametrize(
    ("make", "found"),
    [
        (lambda folder: mocks.landsat(folder, "L1TP"), "Landsat L1TP"),
        (lambda folder: mocks.sentinel2(folder, level="1C"), "Sentinel-2 Level-1C"),
        (lambda folder: mocks.enmap(folder, "L1C"), "EnMAP L1C"),
        (lambda folder: mocks.prisma(folder, "L2C"), "PRISMA L2C"),
        (lambda folder: mocks.tanager(folder, "toa_radiance"), "Tanager radiance"),
        (lambda folder: mocks.aviris(folder, "radiance"), "AVIRIS radiance"),
    ],
)
def test_another_level_is_named(refusal, folder, make, found):
    assert f"is {found}, and only" in refusal(make(folder).path)


def test_what_is_no_product_is_told_what_is(refusal, folder):
    assert "holds no product" in refusal(folder)
    said = refusal(write_raster(folder / "scene.tif", mocks.noise(3, np.uint16)))
    assert "scene.tif is no known" in said and "Sentinel-2 L2A" in said and "INPUTS" in said
    mocks.emit(folder)
    assert "an EMIT file of mask" in refusal(next(folder.glob("*MASK*")))
    mocks.neon(folder)
    assert "holds 2 products" in refusal(folder)
    assert "unpack it first" in refusal(shutil.make_archive(folder.parent / "a", "gztar", folder))


def test_axes_and_grids_are_never_guessed(run, prepared, refusal, folder):
    assert "axes are named" in refusal(mocks.named_cube(folder, "a b c").path)
    assert "uneven steps" in refusal(mocks.named_cube(folder, steps=np.arange(18) ** 1.1).path)
    cube = mocks.Array(mocks.noise(3, np.int16), "y x time")
    two = mocks.write_container(folder / "two.nc", {"/one": cube, "/other": cube})
    assert "several cubes (/one, /other)" in refusal(two)
    image = prepared(mocks.write_container(folder / "bare.nc", {"/cube": cube}))
    assert_same(image.values, cube.values)
    assert image.geotransform == (0, 1, 0, 0, 0, 1) and "has no georeferencing" in run.log


@pytest.mark.parametrize(
    ("make", "file"),
    [(mocks.landsat, "*QA_PIXEL*"), (mocks.emit, "*MASK*"), (mocks.sentinel2, "*SCL*")],
)
def test_missing_flags_are_refused_unless_unwanted(prepared, refusal, folder, make, file):
    mock = make(folder)
    next(folder.rglob(file)).unlink()
    assert "switch MASK_CLOUDS off" in refusal(mock.path)
    assert_same(prepared(mock.path, MASK_CLOUDS=False).values, mock.clear)


def test_a_missing_band_is_named(refusal, folder):
    mock = mocks.landsat(folder)
    (band := next(folder.glob("*B5.TIF"))).unlink()
    assert f"{band.name} is missing" in refusal(mock.path)


@pytest.mark.parametrize("name", ["image.tif", "image.vrt"])
@pytest.mark.parametrize(
    ("make", "file"),
    [
        (mocks.landsat, "*B7.TIF"),
        (mocks.landsat, "*MTL.txt"),
        (mocks.sentinel2, "*B08*"),
        (mocks.sentinel2, "MTD*"),
        (mocks.emit, "*RFL*"),
        (mocks.neon, "*.h5"),
        (lambda folder: mocks.named_cube(folder, options=["FORMAT=NC"]), "*.nc"),
    ],
)
def test_a_file_that_is_cut_short_is_named(refusal, folder, make, file, name):
    mock = make(folder)
    content = (path := next(folder.rglob(file))).read_bytes()
    path.write_bytes(content[: len(content) * 2 // 5])
    assert path.name in refusal(mock.path, name)


def test_a_zip_that_is_cut_short(refusal, folder, tmp_path):
    mocks.sentinel2(folder)
    shutil.make_archive(tmp_path / "a", "zip", folder)
    (tmp_path / "b.zip").write_bytes((tmp_path / "a.zip").read_bytes()[:5000])
    assert "cut short" in refusal(tmp_path / "b.zip")


@pytest.mark.parametrize(("make", "driver"), [(mocks.neon, "HDF5"), (mocks.sentinel2, "JP2")])
def test_a_missing_driver_is_named(refusal, folder, monkeypatch, make, driver):
    mock, find = make(folder), gdal.GetDriverByName
    monkeypatch.setattr(gdal, "GetDriverByName", lambda n: None if driver in n else find(n))
    assert f"needs GDAL's {driver}" in refusal(mock.path)


def test_metadata_and_archives_are_read_within_limits(refusal, folder, monkeypatch):
    path = mocks.landsat(folder).path.with_suffix(".xml")
    text = path.read_text()
    path.write_text(f'<!DOCTYPE a [<!ENTITY b "c">]>{text}')
    assert "DOCTYPE" in refusal(path)
    path.write_text(text.replace("<FILE_NAME_BAND_1>", "<FILE_NAME_BAND_1>../"))
    assert "only files inside the product" in refusal(path)
    monkeypatch.setattr(delivery, "MOST_METADATA_BYTES", 1000)
    assert "limit for a product's metadata" in refusal(path)
    monkeypatch.setattr(delivery, "MOST_FILES", 5)
    assert "over 5 files" in refusal(shutil.make_archive(folder.parent / "a", "zip", folder))


def test_the_output_cannot_replace_a_band_of_the_product(refused, folder):
    mock = mocks.landsat(folder)
    band = next(folder.glob("*B2.TIF"))
    assert "would overwrite" in refused("prepare", PRODUCT=mock.path, OUTPUT=band)


@pytest.mark.parametrize("after", [1, 30])
def test_cancelling_leaves_nothing(run, refusal, folder, after):
    feedback = run.feedback
    feedback.progressChanged.connect(lambda percent: percent >= after and feedback.cancel())
    assert "Cancelled" in refusal(mocks.sentinel2(folder).path)
