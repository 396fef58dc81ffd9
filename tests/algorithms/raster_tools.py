"""Ways to make a raster's twins, for the tests of reading and writing."""

from pathlib import Path

from osgeo import gdal

from hyperpursuit.algorithms.files.gdal_calls import gdal_errors

# Version 1.0.0 trained this on the tiny scene.
FORMAT_1 = Path(__file__).with_name("model_format_1.json")
# Nothing is left to choose, so no folds are run.
QUICK = {"EXTRACT": "da", "COVARIANCE": "pooled", "PRIORS": "equal", "SPATIAL": "none"}


def translate(path, source, **options):
    with gdal_errors(f"Cannot write {path}", ""):
        gdal.Translate(str(path), str(source), **options)
    return path


def stack(path, files):
    with gdal_errors(f"Cannot write {path}", ""):
        gdal.BuildVRT(str(path), [str(file) for file in files], separate=True)
    return path


def edit_bands(path, edit, numbers=None):
    with gdal_errors(f"Cannot edit {path}", ""):
        dataset = gdal.Open(str(path), gdal.GA_Update)
        for number in numbers or range(1, dataset.RasterCount + 1):
            edit(dataset.GetRasterBand(number))
    return path


def set_wavelengths(path, wavelengths):
    return edit_bands(
        path, lambda band: band.SetMetadataItem("wavelength", str(wavelengths[band.GetBand() - 1]))
    )


def set_names(path, names):
    return edit_bands(path, lambda band: band.SetDescription(names[band.GetBand() - 1]))


def band_facts(path, fact):
    """`fact(band)` for each band, while the dataset is open."""
    with gdal_errors(f"Cannot read {path}", ""):
        dataset = gdal.Open(str(path))
        return [fact(dataset.GetRasterBand(n + 1)) for n in range(dataset.RasterCount)]
