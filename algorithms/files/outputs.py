"""A run's output files: written in private folders, then published together or not at all."""

from __future__ import annotations

import errno
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

from osgeo import gdal, ogr

from ...core.errors import HyperpursuitError
from .gdal_calls import gdal_errors, returned

DATABASE_SUFFIXES = (".gpkg", ".sqlite")
# Left from an earlier output, these would restyle, mask, move or misindex the new one.
_APPENDED_TO_RASTERS = (".aux.xml", ".ovr", ".msk", ".vat.dbf")
_BESIDE_LAYERS = {
    ".tif": (".qml", ".tfw"),
    ".tiff": (".qml", ".tfw"),
    ".shp": (".qml", ".prj", ".qpj", ".cpg", ".qix", ".sbn", ".sbx"),
    ".csv": (".csvt",),
}


@dataclass(frozen=True)
class Location:
    """A file, or one layer of a file that holds several."""

    path: Path
    layer: str | None = None

    @property
    def uri(self) -> str:
        """What QGIS opens. A layer named after its file, and alone in it, needs no name."""
        if self.layer is None or _layer_names(self.path) == [self.path.stem]:
            return str(self.path)
        return f"{self.path}|layername={self.layer}"

    def overlaps(self, other: Location) -> bool:
        if self.layer and other.layer and self.layer.lower() != other.layer.lower():
            return False
        if self.path.exists() and other.path.exists():
            return self.path.samefile(other.path)
        return _canonical(self.path) == _canonical(other.path)


class Outputs:
    """The staging folders of one run. Leaving the `with` block removes them."""

    def __init__(self) -> None:
        self.targets: dict[str, Location] = {}
        self._staged: dict[Path, Path] = {}

    def __enter__(self) -> Outputs:
        return self

    def __exit__(self, *_: object) -> None:
        for staged in self._staged.values():
            shutil.rmtree(staged.parent.parent, ignore_errors=True)

    def add(self, name: str, target: Location) -> None:
        """Make room for the output parameter `name`, or refuse it before any work is done."""
        for other_name, other in self.targets.items():
            if target.overlaps(other):
                raise HyperpursuitError(
                    f"{other_name} and {name} are both {target.path}. Give each its own name."
                )
        path = _canonical(target.path)
        if path not in self._staged:
            self._staged[path] = _stage(name, target.path.resolve())
        self.targets[name] = target

    def protect(self, name: str, source: Location) -> None:
        """Refuse any output that would replace `source`, a file that parameter `name` reads."""
        for output, target in self.targets.items():
            replaced = [target, *(Location(p) for p in _side_files(target.path) if p.exists())]
            if any(source.overlaps(location) for location in replaced):
                raise HyperpursuitError(
                    f"{output} would overwrite {source.path}, which {name} uses. "
                    "Give the output another name."
                )

    def staged(self, name: str) -> Path:
        """Where to write the output, under its final name. Side files go beside it."""
        return self._staged[_canonical(self.targets[name].path)]

    def publish(self) -> None:
        """Put all that was written in place. If any step fails, the earlier ones are undone."""
        written = {self.staged(name): target for name, target in self.targets.items()}
        with ExitStack() as steps:
            for staged, target in written.items():
                if staged.exists():
                    path = target.path.resolve()
                    merges = target.layer is not None and path.exists() and path.stat().st_size
                    steps.enter_context((_merging if merges else _replacing)(staged, path))


def _canonical(path: Path) -> Path:
    return Path(os.path.normcase(path.resolve()))


def _stage(name: str, target: Path) -> Path:
    """A path in a new folder on the target's own disk, so that publishing is a rename."""
    try:
        if target.is_dir():
            raise OSError(errno.EISDIR, "it is a folder")
        if target.exists() and not (target.is_file() and os.access(target, os.W_OK)):
            raise OSError(errno.EACCES, "it is read-only or not an ordinary file")
        folder = Path(tempfile.mkdtemp(prefix=".hyperpursuit-", dir=target.parent))
    except OSError as error:
        reason = error.strerror if target.parent.exists() else "its folder does not exist"
        raise HyperpursuitError(
            f"{name}: cannot write {target}: {reason}. Choose a file in a folder you can write to."
        ) from error
    for part in ("new", "old"):
        (folder / part).mkdir()
    return folder / "new" / target.name


def _side_files(path: Path) -> list[Path]:
    beside = [path.with_suffix(suffix) for suffix in _BESIDE_LAYERS.get(path.suffix.lower(), ())]
    return beside + [path.with_name(path.name + suffix) for suffix in _APPENDED_TO_RASTERS]


@contextmanager
def _replacing(staged: Path, target: Path) -> Iterator[None]:
    """Move the old files aside and the new ones in, and back again if the block fails."""
    new = {file: target.with_name(file.name) for file in staged.parent.iterdir()}
    old = {file for file in (*new.values(), *_side_files(target)) if file.is_file()}
    aside = {file: staged.parent.with_name("old") / file.name for file in old}
    with ExitStack() as undo:
        for source, destination in (*aside.items(), *new.items()):
            os.replace(source, destination)
            undo.callback(os.replace, destination, source)
        yield
        undo.pop_all()


@contextmanager
def _merging(staged: Path, target: Path) -> Iterator[None]:
    """Copy layers into a database in one transaction, which ends with the block.

    The file itself stays, since it has other layers, and QGIS may have it open.
    """
    problem = f"Cannot add a layer to {target}"
    advice = "Check that it is whole and not being edited, and that the disk has room."
    with ExitStack() as undo:
        with gdal_errors(problem, advice):
            source = returned(gdal.OpenEx(str(staged), gdal.OF_VECTOR))
            database = returned(gdal.OpenEx(str(target), gdal.OF_VECTOR | gdal.OF_UPDATE))
            database.StartTransaction()
            undo.callback(database.RollbackTransaction)
            for index in range(source.GetLayerCount()):
                _copy_layer(source.GetLayer(index), database)
        yield
        with gdal_errors(problem, advice):
            database.CommitTransaction()
        undo.pop_all()


def _copy_layer(layer: ogr.Layer, database: gdal.Dataset) -> None:
    """GDAL's own `CopyLayer` cannot run inside a transaction."""
    options = ["OVERWRITE=YES", f"FID={layer.GetFIDColumn()}"]
    copy = returned(
        database.CreateLayer(layer.GetName(), layer.GetSpatialRef(), layer.GetGeomType(), options)
    )
    copy.CreateFields(layer.schema)
    for original in layer:
        feature = ogr.Feature(copy.GetLayerDefn())
        feature.SetFrom(original)
        copy.CreateFeature(feature)
    copy.SyncToDisk()


def _layer_names(path: Path) -> list[str]:
    database = gdal.OpenEx(str(path), gdal.OF_VECTOR)
    names = [database.GetLayer(index).GetName() for index in range(database.GetLayerCount())]
    return [name for name in names if name != "layer_styles"]
