"""Adding layers to a GeoPackage or SQLite file that has others, and that QGIS may have open."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from osgeo import gdal, ogr

from ....core.errors import HyperpursuitError
from ..gdal_calls import close, gdal_errors, returned

DATABASE_SUFFIXES = (".gpkg", ".sqlite")


def layer_names(path: Path) -> list[str]:
    with gdal_errors(f"Cannot read {path}", "Check that it is whole."):
        database = returned(gdal.OpenEx(str(path), gdal.OF_VECTOR))
        names = [database.GetLayer(index).GetName() for index in range(database.GetLayerCount())]
    return [name for name in names if name != "layer_styles"]


@contextmanager
def merging(staged: Path, target: Path) -> Iterator[None]:
    """Copy the layers of `staged` in one transaction, which is undone if the block fails."""
    problem = f"Cannot add a layer to {target}"
    advice = "Check that it is whole and not being edited, and that the disk has room."
    with ExitStack() as opened, ExitStack() as undo:
        with gdal_errors(problem, advice):
            source = returned(gdal.OpenEx(str(staged), gdal.OF_VECTOR))
            opened.callback(_quietly, close, source)
            database = returned(gdal.OpenEx(str(target), gdal.OF_VECTOR | gdal.OF_UPDATE))
            opened.callback(_quietly, close, database)
            database.StartTransaction()
            undo.callback(_quietly, database.RollbackTransaction)
            for index in range(source.GetLayerCount()):
                _copy_layer(source.GetLayer(index), database)
        yield
        with gdal_errors(problem, advice):
            database.CommitTransaction()
        undo.pop_all()


def _quietly(tidy: Callable[..., object], *arguments: object) -> None:
    """On a full disk tidying up fails too, or SQLite has done it already. Neither is news."""
    with suppress(HyperpursuitError), gdal_errors("", ""):
        tidy(*arguments)


def _copy_layer(layer: ogr.Layer, database: gdal.Dataset) -> None:
    """GDAL's own `CopyLayer` cannot run inside a transaction."""
    name = layer.GetName()
    # GDAL 3.12 reports a false failure when it first reads a table whose name is not ASCII.
    with suppress(HyperpursuitError), gdal_errors("", ""):
        layer.GetLayerDefn()
    with suppress(HyperpursuitError), gdal_errors("", ""):
        returned(database.GetLayerByName(name)).GetLayerDefn()
    options = ["OVERWRITE=YES", "LAUNDER=NO", f"FID={layer.GetFIDColumn()}"]
    copy = returned(database.CreateLayer(name, layer.GetSpatialRef(), layer.GetGeomType(), options))
    copy.CreateFields(layer.schema)
    for original in layer:
        feature = ogr.Feature(copy.GetLayerDefn())
        feature.SetFrom(original)
        feature.SetFID(original.GetFID())
        copy.CreateFeature(feature)
    copy.SyncToDisk()
