"""A run's output files: written in private folders, then published together or not at all."""

from __future__ import annotations

import errno
import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from ....core.errors import HyperpursuitError
from .geopackage import layer_names, merging
from .staging import StagingFolder

# Left from an earlier output, these would restyle, mask, move or misindex the new one.
_APPENDED_TO_RASTERS = (".aux.xml", ".ovr", ".msk", ".vat.dbf")
_BESIDE_LAYERS = {
    ".tif": (".qml", ".tfw"),
    ".tiff": (".qml", ".tfw"),
    ".vrt": (".qml",),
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
        if self.layer is None or layer_names(self.path) == [self.path.stem]:
            return str(self.path)
        return f"{self.path}|layername={self.layer}"

    @property
    def files(self) -> list[Location]:
        """Itself and its side files: all that writing it replaces."""
        return [self] if self.layer else [self, *map(Location, _side_files(self.path))]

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
        self._folders: dict[Path, StagingFolder] = {}
        self._staged: dict[Path, Path] = {}
        self._input_styles: set[Path] = set()
        self._published = False

    def __enter__(self) -> Outputs:
        return self

    def __exit__(self, *_: object) -> None:
        for folder in self._folders.values():
            folder.remove(self._published)

    def add(self, name: str, target: Location) -> None:
        """Make room for the output parameter `name`, or refuse it before any work is done."""
        for other_name, other in self.targets.items():
            if shared := [mine for mine in target.files if any(map(mine.overlaps, other.files))]:
                raise HyperpursuitError(
                    f"{other_name} and {name} would both write {shared[0].path}. "
                    "Give each a name of its own."
                )
        path = _canonical(target.path)
        if path not in self._staged:
            self._folders[path] = _stage(name, target.path.resolve())
            self._staged[path] = self._folders[path].new / target.path.resolve().name
        self.targets[name] = target

    def protect(self, name: str, source: Location) -> None:
        """Refuse any output that would replace `source`, a file that parameter `name` reads.

        An output that merely shares its .qml with an input leaves that file to the input.
        """
        if is_style := source.path.suffix == ".qml":
            self._input_styles.add(_canonical(source.path))
        for output, target in self.targets.items():
            replaced = [target] if is_style else target.files
            if source.path.exists() and any(map(source.overlaps, replaced)):
                raise HyperpursuitError(
                    f"{output} would overwrite {source.path}, which {name} uses. "
                    "Give the output another name."
                )

    def require_replaceable(self) -> None:
        """Refuse now what Windows would refuse after the work. An open database takes layers."""
        for name, target in self.targets.items():
            for file in [] if target.layer else [each.path.resolve() for each in target.files]:
                if file.is_file() and _is_held_open(file):
                    raise HyperpursuitError(
                        f"{name}: {file} is open in QGIS or another program, so it cannot be "
                        "replaced. Remove its layer from the project or close that program, or "
                        "give the output another name."
                    )

    def shares_style(self, name: str) -> bool:
        """Whether an input has the same name but for the extension, and so the same .qml."""
        return _canonical(self.targets[name].path.with_suffix(".qml")) in self._input_styles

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
                    old = self._folders[_canonical(path)].old
                    replacing = partial(_replacing, old_folder=old, spared=self._input_styles)
                    steps.enter_context((merging if merges else replacing)(staged, path))
        self._published = True


def _canonical(path: Path) -> Path:
    return Path(os.path.normcase(path.resolve()))


def _stage(name: str, target: Path) -> StagingFolder:
    try:
        if target.is_dir():
            raise OSError(errno.EISDIR, "it is a folder")
        if target.exists() and not (target.is_file() and os.access(target, os.W_OK)):
            raise OSError(errno.EACCES, "it is read-only or not an ordinary file")
        return StagingFolder(target.parent)
    except OSError as error:
        reason = error.strerror if target.parent.exists() else "its folder does not exist"
        raise HyperpursuitError(
            f"{name}: cannot write {target}: {reason}. Choose a file in a folder you can write to."
        ) from error


def _is_held_open(file: Path) -> bool:
    """Renaming a file to its own name changes nothing, and Windows refuses it for an open one."""
    try:
        os.rename(file, file)
    except PermissionError:
        return True
    return False


def _side_files(path: Path) -> list[Path]:
    beside = [path.with_suffix(suffix) for suffix in _BESIDE_LAYERS.get(path.suffix.lower(), ())]
    return beside + [path.with_name(path.name + suffix) for suffix in _APPENDED_TO_RASTERS]


@contextmanager
def _replacing(staged: Path, target: Path, old_folder: Path, spared: set[Path]) -> Iterator[None]:
    """Move the old files aside and the new ones in, and back again if the block fails."""
    sides = _side_files(target)
    kept = {file.name for file in sides if _canonical(file) in spared}
    new = {f: target.with_name(f.name) for f in staged.parent.iterdir() if f.name not in kept}
    old = {file for file in (*new.values(), *sides) if file.is_file() and file.name not in kept}
    aside = {file: old_folder / file.name for file in old}
    with ExitStack() as undo:
        for source, destination in (*aside.items(), *new.items()):
            os.replace(source, destination)
            undo.callback(os.replace, destination, source)
        yield
        undo.pop_all()
