"""Small rasters and layers for tests. All share one grid of 10 m pixels unless told otherwise."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from osgeo import gdal, gdal_array
from qgis.core import (
    QgsCoordinateReferenceSystem,
    QgsCoordinateTransformContext,
    QgsGeometry,
    QgsVectorFileWriter,
    QgsVectorLayer,
)

from hyperpursuit.algorithms.files.gdal_calls import gdal_errors
from hyperpursuit.algorithms.files.write.vector_output import make_feature, make_fields

ROOT = Path(__file__).parents[2]
SAMPLE = ROOT / "sample"
CRS = "EPSG:32616"
WEST, NORTH, PIXEL = 500_000, 4_500_000, 10
GEOTRANSFORM = (WEST, PIXEL, 0, NORTH, 0, -PIXEL)


def write_raster(
    path, pixels, nodata=None, crs=CRS, geotransform=GEOTRANSFORM, driver="GTiff", options=()
):
    """Write (rows, columns) or (rows, columns, bands) values in their own type."""
    with gdal_errors(f"Cannot write {path}", ""):
        dataset = gdal_array.OpenArray(np.atleast_3d(pixels).transpose(2, 0, 1).copy())
        if geotransform:
            dataset.SetGeoTransform(geotransform)
        if crs:
            dataset.SetProjection(QgsCoordinateReferenceSystem(crs).toWkt())
        if nodata is not None:
            for band in range(dataset.RasterCount):
                dataset.GetRasterBand(band + 1).SetNoDataValue(nodata)
        gdal.GetDriverByName(driver).CreateCopy(str(path), dataset, options=list(options))
    return path


def read_raster(path):
    """(rows, columns) for one band, else (rows, columns, bands)."""
    with gdal_errors(f"Cannot read {path}", ""):
        pixels = gdal.Open(str(path)).ReadAsArray()
    return pixels if pixels.ndim == 2 else pixels.transpose(1, 2, 0)


def box(row, column, height=1, width=1):
    """WKT for a rectangle of whole pixels."""
    west, north = WEST + column * PIXEL, NORTH - row * PIXEL
    east, south = west + width * PIXEL, north - height * PIXEL
    corners = [(west, north), (east, north), (east, south), (west, south), (west, north)]
    return f"POLYGON(({', '.join(f'{x} {y}' for x, y in corners)}))"


def point(row, column):
    """WKT for a pixel's centre."""
    return f"POINT({WEST + (column + 0.5) * PIXEL} {NORTH - (row + 0.5) * PIXEL})"


def memory_layer(rows, columns=None, geometry="Polygon", crs=CRS):
    """A layer from rows of (WKT or None, value, ...). By default the one column is `class`."""
    layer = QgsVectorLayer(f"{geometry}?crs={crs}", "samples", "memory")
    provider = layer.dataProvider()
    provider.addAttributes(make_fields(columns or {"class": type(rows[0][1])}))
    layer.updateFields()
    features = [make_feature(values, wkt and QgsGeometry.fromWkt(wkt)) for wkt, *values in rows]
    assert provider.addFeatures(features)[0]
    layer.updateExtents()
    return layer


def write_layer(path, layer, name=None):
    """Save a layer in the format of the extension; as a further layer if the file exists."""
    options = QgsVectorFileWriter.SaveVectorOptions()
    options.driverName = QgsVectorFileWriter.driverForExtension(path.suffix)
    options.fileEncoding = "UTF-8"
    options.layerName = name or path.stem
    if path.exists():
        action = QgsVectorFileWriter.ActionOnExistingFile.CreateOrOverwriteLayer
        options.actionOnExistingFile = action
    error, message, *_ = QgsVectorFileWriter.writeAsVectorFormatV3(
        layer, str(path), QgsCoordinateTransformContext(), options
    )
    assert not error, message
    return path


def read_rows(uri):
    """A layer's features as dictionaries."""
    layer = QgsVectorLayer(str(uri), "", "ogr")
    assert layer.isValid(), uri
    return [dict(zip(layer.fields().names(), f.attributes())) for f in layer.getFeatures()]


@dataclass
class Tiny:
    scene: Path
    training: Path
    pixels: np.ndarray
    truth: np.ndarray

    @property
    def inputs(self):
        return {"INPUT": self.scene, "TRAINING": self.training, "CLASS_FIELD": "class"}

    @property
    def quick(self):
        """The inputs and a fixed method, for tests that are not about choosing one."""
        method = {"EXTRACT": "da", "COVARIANCE": "pooled", "PRIORS": "equal", "SPATIAL": "none"}
        return self.inputs | method


def tiny_scene(folder, n_bands=6):
    """24 x 30 pixels in three easily told stripes, classes 1 to 3, each with three 3 x 4 plots."""
    random = np.random.default_rng(0)
    truth = np.tile(np.repeat([1, 2, 3], 10), (24, 1))
    means = random.uniform(1000, 4000, (4, n_bands))
    pixels = (means[truth] + random.normal(0, 60, (*truth.shape, n_bands))).astype(np.uint16)
    plots = [(box(row, 10 * k + 3, 3, 4), k + 1) for k in range(3) for row in (1, 10, 19)]
    scene = write_raster(folder / "scene.tif", pixels)
    return Tiny(scene, write_layer(folder / "training.gpkg", memory_layer(plots)), pixels, truth)
