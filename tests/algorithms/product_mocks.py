"""Small products in their makers' layouts, each with the image that it should become."""

import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from osgeo import gdal, osr

from hyperpursuit.algorithms.files.products.place import epsg
from hyperpursuit.benchmarks.products import mocks
from hyperpursuit.benchmarks.products.mocks import Array, write_container

from builders import NORTH, WEST, write_raster

ROWS, COLUMNS = 12, 18
GRID = (WEST, 30, 0, NORTH, 0, -30)
UTM = 32616


@dataclass
class Mock:
    """`clear` is the (rows, columns, bands) reflectance before `cloudy` pixels are masked."""

    path: Path
    clear: np.ndarray
    cloudy: np.ndarray
    wavelengths: list
    geotransform: tuple = GRID
    epsg: int = UTM

    @property
    def masked(self):
        return np.where(self.cloudy[..., None], np.nan, self.clear)


@dataclass
class Image:
    """A raster's true values, with NaN for nodata, and what it says of itself."""

    values: np.ndarray
    names: list
    wavelengths: list
    geotransform: tuple
    epsg: int
    dtype: np.dtype


def read_image(path):
    dataset = gdal.Open(str(path))
    bands = [dataset.GetRasterBand(n + 1) for n in range(dataset.RasterCount)]
    stored = [band.ReadAsArray() for band in bands]
    values = [
        np.where(s == b.GetNoDataValue(), np.nan, s * (b.GetScale() or 1.0) + (b.GetOffset() or 0))
        for s, b in zip(stored, bands)
    ]
    crs = osr.SpatialReference(dataset.GetProjection())
    return Image(
        np.dstack(values),
        [band.GetDescription() for band in bands],
        [float(band.GetMetadataItem("wavelength") or "nan") for band in bands],
        dataset.GetGeoTransform(),
        int(crs.GetAuthorityCode(None) or 0),
        stored[0].dtype,
    )


def noise(n_bands, dtype, shape=(ROWS, COLUMNS)):
    """Stored values that reach beyond a reflectance of 1."""
    return np.random.default_rng(n_bands).integers(1, 12000, (*shape, n_bands)).astype(dtype)


def columns_of(*values, shape=(ROWS, COLUMNS), dtype=np.uint8):
    """A quality layer whose first columns have these values, and the rest the last of them."""
    return np.tile(np.pad(values, (0, shape[1] - len(values)), "edge"), (shape[0], 1)).astype(dtype)


def filled(stored, fill, scale=1.0, offset=0.0):
    """Put fill in the first column, and give the true values."""
    stored[:, 0] = fill
    values = stored * np.float64(scale) + offset
    values[:, 0] = np.nan
    return values


def landsat(folder, level="L2SP", sensor="OLI_TIRS", stored=None, grid=GRID):
    stem = f"LC08_{level}_021032_20200801_20200914_02_T1"
    numbers = [1, 2, 3, 4, 5, 7] if sensor == "TM" else range(1, 8)
    stored = noise(len(numbers), np.uint16) if stored is None else stored.copy()
    clear = filled(stored, 0, 2.75e-5, -0.2)
    # Fill, dilated cloud, cirrus, cloud, shadow, snow and clear, as in real QA_PIXEL files.
    quality = columns_of(1, 21762, 54596, 22280, 23888, 30048, 21824, dtype=np.uint16)
    write_raster(folder / f"{stem}_QA_PIXEL.TIF", quality, geotransform=grid)
    for index, n in enumerate(numbers):
        write_raster(folder / f"{stem}_SR_B{n}.TIF", stored[..., index], 0, geotransform=grid)

    def scaling(gain, shift):
        pairs = (("MULT", gain), ("ADD", shift))
        return {f"REFLECTANCE_{key}_BAND_{n}": value for key, value in pairs for n in numbers}

    groups = {
        "PRODUCT_CONTENTS": {
            "LANDSAT_PRODUCT_ID": stem,
            "PROCESSING_LEVEL": level,
            "FILE_NAME_QUALITY_L1_PIXEL": f"{stem}_QA_PIXEL.TIF",
            **{f"FILE_NAME_BAND_{n}": f"{stem}_SR_B{n}.TIF" for n in numbers},
        },
        "IMAGE_ATTRIBUTES": {"SENSOR_ID": sensor},
        "LEVEL2_SURFACE_REFLECTANCE_PARAMETERS": scaling("2.75e-05", "-0.2"),
        "LEVEL1_RADIOMETRIC_RESCALING": scaling("2.0000E-05", "-0.100000"),
    }
    odl = "".join(
        f"  GROUP = {name}\n"
        + "".join(f'    {key} = "{value}"\n' for key, value in group.items())
        + f"  END_GROUP = {name}\n"
        for name, group in groups.items()
    )
    top = "LANDSAT_METADATA_FILE"
    (folder / f"{stem}_MTL.txt").write_text(f"GROUP = {top}\n{odl}END_GROUP = {top}\nEND\n")
    (folder / f"{stem}_MTL.json").write_text(json.dumps({top: groups}))
    (folder / f"{stem}_MTL.xml").write_text(xml({top: groups}))
    wavelengths = [440, 480, 560, 655, 865, 1610, 2200]
    return Mock(folder / f"{stem}_MTL.txt", clear, columns_of(0, 1, 1, 1, 1, 0) == 1, wavelengths)


def xml(tree):
    """Elements from a dictionary. A list repeats its tag."""
    if not isinstance(tree, dict):
        return str(tree)
    pairs = [(t, each) for t, v in tree.items() for each in (v if isinstance(v, list) else [v])]
    return "".join(f"<{tag}>{xml(value)}</{tag}>" for tag, value in pairs)


def sentinel2(folder, offset=-1000, level="2A"):
    images, bands = {}, []
    for index, (name, size) in enumerate(mocks.sentinel_layers().items()):
        images[name] = stored = noise(12, np.uint16, (360 // size, 480 // size))[..., index].copy()
        stored[:, : 60 // size], stored[-1, -1] = 0, 65535
        values = np.where(stored % 65535, (stored + float(offset or 0)) / 10000, np.nan)
        bands.append(np.kron(values, np.ones((size // 10,) * 2)))
    # Fill; shadow, cloud, cloud and cirrus; dark ground, snow and vegetation.
    classes = columns_of(0, 0, 0, 3, 8, 9, 10, 2, 11, 4, shape=(18, 24))
    safe = mocks.write_sentinel2(folder, images | {"SCL_20m": classes}, offset, level)
    cloudy = np.kron(np.isin(classes, (3, 8, 9, 10)), np.ones((2, 2))) == 1
    wavelengths = [nm for name, (_, nm) in mocks.SENTINEL_BANDS.items() if name != "B10"]
    return Mock(safe, np.dstack(bands), cloudy, wavelengths, (WEST, 10, 0, NORTH, 0, -10))


def enmap(folder, level="L2A"):
    """The detectors overlap, and the fifth band is empty."""
    stem = folder / f"ENMAP01-____{level}-DT0000001049_20220612T105735Z_028_V010303"
    wavelengths, stored = [460, 550, 990, 905, 1380, 1600], noise(6, np.int16) - 100
    clear = filled(stored, -32768, 1e-4)
    stored[..., 4] = -32768
    write_raster(f"{stem}-SPECTRAL_IMAGE.TIF", stored, geotransform=GRID)
    layers = {"CLOUD": (0, 1, 0), "CIRRUS": (0, 0, 1, 3, 0), "CLOUDSHADOW": (0, 0, 0, 0, 1, 0)}
    for name, values in layers.items():
        write_raster(f"{stem}-QL_QUALITY_{name}.TIF", columns_of(*values), geotransform=GRID)
    bands = [
        {"wavelengthCenterOfBand": nm, "GainOfBand": 1e-4, "OffsetOfBand": 0} for nm in wavelengths
    ]
    specific = {"backgroundValue": -32768, "bandCharacterisation": {"bandID": bands}}
    tree = {"metadata": {"comment": "EnMAP"}, "base": {"level": level}, "specific": specific}
    (path := Path(f"{stem}-METADATA.XML")).write_text(xml({"level_X": tree}))
    order, cloudy = [0, 1, 3, 2, 5], columns_of(0, 1, 1, 1, 1, 0) == 1
    return Mock(path, clear[..., order], cloudy, [wavelengths[i] for i in order])


def desis(folder):
    stem = folder / "DESIS-HSI-L2A-DT0707652640_011-20220404T193259-V0220"
    wavelengths, stored = [470, 560, 650, 850], noise(4, np.int16)
    clear = filled(stored, -32768, 1e-4)
    write_raster(f"{stem}-SPECTRAL_IMAGE.tif", stored, geotransform=GRID)
    quality = np.zeros((ROWS, COLUMNS, 10), np.uint8)
    quality[:, 1:11] = np.eye(10)
    write_raster(f"{stem}-QL_QUALITY-2.tif", quality, geotransform=GRID)
    bands = [
        {"wavelengthCenterOfBand": nm, "gainOfBand": 1e-4, "offsetOfBand": 0} for nm in wavelengths
    ]
    specific = {"mission": "DESIS", "bandCharacterisation": {"band": bands}}
    (path := Path(f"{stem}-METADATA.xml")).write_text(xml({"hsi_doc": {"specific": specific}}))
    return Mock(path, clear, columns_of(0, 1, 0, 0, 0, 0, 1, 1, 0) == 1, wavelengths)


def prisma(folder, level="L2D"):
    """Wavelengths fall, and some bands are unused. 0 and 65535 are both measurements."""
    stored = noise(7, np.uint16)
    stored[3, 3, 4:], stored[4, 4, 1] = 0, 65535
    clear = filled(stored, 0, np.repeat([1.2, 0.7], [4, 3]) / 65535, np.repeat([0, 0.01], [4, 3]))
    fields = f"/HDFEOS/SWATHS/PRS_{level}_HCO/Data Fields"
    cubes = {
        f"{fields}/VNIR_Cube": Array(stored[..., :4].transpose(0, 2, 1), "a b c"),
        f"{fields}/SWIR_Cube": Array(stored[..., 4:].transpose(0, 2, 1), "a d c"),
    }
    about = {
        "List_Cw_Vnir": [0, 970, 650, 450], "List_Cw_Swir": [2200, 950, 0], "Epsg_Code": UTM,
        "L2ScaleVnirMin": 0, "L2ScaleVnirMax": 1.2, "L2ScaleSwirMin": 0.01, "L2ScaleSwirMax": 0.71,
        "Product_ULcorner_easting": WEST + 15, "Product_ULcorner_northing": NORTH - 15,
    }  # fmt: skip
    path = write_container(folder / f"PRS_{level}_STD.he5", cubes, {"": about})
    return Mock(path, clear[..., [3, 2, 5, 1, 4]], columns_of(0) == 1, [450, 650, 950, 970, 2200])


def emit(folder, is_marked=True, options=(), shape=(70, 90)):
    cube, good = noise(5, np.float32, shape) / 10000, np.array([1, 1, 0, 1, 1], bool)
    cube[..., 2] = -0.01
    masks = np.zeros((*shape, 8))
    masks[:, 10:18] = np.eye(8)
    table, _ = mocks.turned_table(shape, 30)
    path = mocks.write_emit(folder, cube, table, masks, good if is_marked else None, options)
    rows, columns = table - 1
    clear = np.where(table[0, ..., None], cube[rows, columns][..., good], np.nan)
    cloudy = np.isin(columns, (10, 11, 14))
    return Mock(path, clear, cloudy, [381, 909, 1965, 2493], mocks.EMIT_GRID, 4326)


def neon(folder):
    stored, wavelengths = noise(5, np.int16), [470.0, 550, 650, 1400, 1600]
    clear = filled(stored, -9999, 1e-4)[..., [0, 1, 2, 4]]
    about, metadata = (
        {"Scale_Factor": 1e4, "Data_Ignore_Value": -9999},
        "/SJER/Reflectance/Metadata",
    )
    map_info = f"UTM,  1.000,  1.000,  {WEST}.00,  {NORTH}.0,  30.0,  30.0,  16,  North,  WGS-84"
    # Fill; shadow, cirrus and cloud; water and land.
    classes = columns_of(0, 1, 8, 15, 17, 5)
    arrays = {
        "/SJER/Reflectance/Reflectance_Data": Array(stored, "a b c", about),
        f"{metadata}/Spectral_Data/Wavelength": Array(wavelengths, "c"),
        f"{metadata}/Coordinate_System/EPSG Code": Array([str(UTM)], "one"),
        f"{metadata}/Coordinate_System/Map_Info": Array([map_info], "one"),
        f"{metadata}/Ancillary_Imagery/Haze_Cloud_Water_Map": Array(classes, "a b"),
    }
    path = write_container(folder / "NEON_D17_SJER_DP3_reflectance.h5", arrays)
    return Mock(path, clear, columns_of(0, 1, 1, 1, 0) == 1, [470, 550, 650, 1600])


def tanager(folder, cube="surface_reflectance"):
    stored = noise(4, np.float32) / 10000
    clear = filled(stored, -9999)[..., [0, 1, 3]]
    about = {"wavelengths": [470, 550, 1400, 2200], "good_wavelengths": [1, 1, 0, 1]}
    grid = (
        f"GROUP=GRID_1\n\tUpperLeftPointMtrs=({WEST}.00,{NORTH}.00)\n\tProjection=HE5_GCTP_UTM\n"
        f"\tLowerRightMtrs=({WEST + 30 * COLUMNS}.00,{NORTH - 30 * ROWS}.00)\n\tZoneCode=-16\n"
    )
    fields = "/HDFEOS/GRIDS/HYP/Data Fields"
    arrays = {
        f"{fields}/{cube}": Array(
            stored.transpose(2, 0, 1), "c a b", about | {"_FillValue": -9999}
        ),
        f"{fields}/nodata_pixels": Array(columns_of(1, 0), "a b"),
        f"{fields}/beta_cloud_mask": Array(columns_of(255, 1, 0), "a b"),
        f"{fields}/beta_cirrus_mask": Array(columns_of(255, 0, 1, 0), "a b"),
        "/HDFEOS INFORMATION/StructMetadata.0": Array([grid], "one"),
    }
    path = write_container(folder / "20250407_035509_25_4001_ortho_sr_hdf5.h5", arrays)
    return Mock(path, clear, columns_of(0, 1, 1, 0) == 1, [470, 550, 2200], epsg=32716)


def aviris(folder, kind="reflectance"):
    stored, wavelengths = noise(3, np.float32) / 10000, [470.0, 550, 650]
    clear = filled(stored, -9999)
    place = {"spatial_ref": epsg(UTM), "GeoTransform": " ".join(map(str, GRID))}
    axes = "wavelength northing easting"
    arrays = {
        f"/{kind}/{kind}": Array(stored.transpose(2, 0, 1), axes, {"_FillValue": -9999}),
        f"/{kind}/wavelength": Array(wavelengths, "wavelength"),
        "/transverse_mercator": Array(0.0, "", place),
    }
    path = write_container(folder / "AV320240905t182749_L2A_OE_RFL_ORT.nc", arrays)
    return Mock(path, clear, columns_of(0) == 1, wavelengths)


def named_cube(folder, axes="x wavelength y", options=(), steps=None):
    """It starts in the south, as netCDF often does, and has its wavelengths in micrometres."""
    stored = noise(3, np.int16)
    clear = filled(stored, -1, 1e-4, 0.01)
    about = {"_FillValue": -1, "scale_factor": 1e-4, "add_offset": 0.01, "grid_mapping": "crs"}
    x, band, y = axes.split()
    arrays = {
        "/cube": Array(stored[::-1].transpose(1, 2, 0), axes, about),
        f"/{x}": Array(WEST + 15.0 + 30 * (np.arange(COLUMNS) if steps is None else steps), x),
        f"/{y}": Array(NORTH - 15.0 - 30 * np.arange(ROWS)[::-1], y),
        f"/{band}": Array([0.47, 0.55, 0.65], band, {"units": "um"}),
        "/crs": Array(0.0, "", {"crs_wkt": epsg(UTM), "spatial_ref": epsg(UTM)}),
    }
    path = write_container(folder / "cube.nc", arrays, options=options)
    return Mock(path, clear, columns_of(0) == 1, [470, 550, 650])


MAKERS = [landsat, sentinel2, enmap, desis, prisma, emit, neon, tanager, aviris, named_cube]
