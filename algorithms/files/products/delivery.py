"""The files of a product, in a folder or an archive. Nothing is unpacked, and nothing trusted."""

from __future__ import annotations

import posixpath
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import PureWindowsPath
from xml.etree import ElementTree  # nosec B405: see `_NoDoctype`

from osgeo import gdal

from ....core.errors import HyperpursuitError
from ..gdal_calls import returned
from .sources import Raster, reading

# The largest real metadata, EnMAP's, has about 4 MB.
MOST_METADATA_BYTES = 2**24
# A Sentinel-2 product has about 100 files.
MOST_FILES = 10_000
FOLDERS_DOWN = 2
# Only these may open a product's images: a VRT under such a name could point anywhere.
DRIVERS = {
    ".tif": ["GTiff"],
    ".tiff": ["GTiff"],
    ".jp2": ["JP2OpenJPEG", "JP2KAK", "JP2ECW", "JP2MrSID"],
    **{f".{interleave}": ["ENVI"] for interleave in ("bsq", "bil", "bip")},
}
NO_FLAGS = "download it too, or switch MASK_CLOUDS off"


@dataclass(frozen=True)
class Delivered:
    """A file or folder, by the path that GDAL takes for it."""

    path: str

    @property
    def name(self) -> str:
        return posixpath.basename(self.path)

    @property
    def exists(self) -> bool:
        return gdal.VSIStatL(self.path) is not None

    @property
    def is_folder(self) -> bool:
        return bool((status := gdal.VSIStatL(self.path)) and status.IsDirectory())

    def beside(self, relative: str) -> Delivered:
        """A file that this one names, which has to be in its folder or below."""
        if (parsed := PureWindowsPath(relative)).anchor or ".." in parsed.parts:
            raise HyperpursuitError(
                f"{self.name} names {relative}, and only files inside the product are read."
            )
        return Delivered(f"{posixpath.dirname(self.path)}/{relative}")

    def neighbours(self) -> list[Delivered]:
        return Delivered(posixpath.dirname(self.path)).contents(0)

    def contents(self, folders_down: int = FOLDERS_DOWN) -> list[Delivered]:
        """What is in this folder, and in those a little way below it."""
        found, level = [], [self]
        for _ in range(folders_down + 1):
            level = [
                Delivered(f"{folder.path}/{name}")
                for folder in level
                if folder is self or folder.is_folder
                for name in sorted(gdal.ReadDir(folder.path, MOST_FILES + 2) or ())
                if not name.startswith(".")
            ]
            found += level
            if len(found) > MOST_FILES:
                raise HyperpursuitError(
                    f"{self.name.rstrip('}')} holds over {MOST_FILES:,} files, which is the "
                    "limit: put the product in a folder of its own."
                )
        return found

    def head(self, n_bytes: int) -> bytes:
        with reading(self.path):
            file = returned(gdal.VSIFOpenL(self.path, "rb"))
            try:
                return bytes(gdal.VSIFReadL(1, n_bytes, file) or b"")
            finally:
                gdal.VSIFCloseL(file)

    def metadata(self) -> bytes:
        if len(content := self.head(MOST_METADATA_BYTES + 1)) > MOST_METADATA_BYTES:
            raise HyperpursuitError(
                f"{self.name} is larger than {MOST_METADATA_BYTES // 2**20} MB, which is the "
                "limit for a product's metadata."
            )
        return content

    def xml(self) -> ElementTree.Element:
        parser = ElementTree.XMLParser(target=_NoDoctype())  # nosec B314
        parser.feed(self.metadata())
        return parser.close()

    def image(self, remedy: str = "download or unpack the whole product") -> Raster:
        """One of the product's georeferenced images."""
        if not self.exists:
            raise HyperpursuitError(f"The product's file {self.name} is missing: {remedy}.")
        drivers = DRIVERS[posixpath.splitext(self.name)[1].lower()]
        require_driver(self.name, drivers)
        raster = Raster.at(self.path, drivers)
        if not (raster.place.is_georeferenced and raster.place.crs):
            raise HyperpursuitError(
                f"{self.name} has lost its georeferencing, and only the product as delivered is "
                "supported."
            )
        return raster


def text_in(element: ElementTree.Element, tag: str) -> str:
    """The text of the first `tag` below an element."""
    if (text := element.findtext(f".//{tag}")) is None:
        raise KeyError(tag)
    return text.strip()


def require_driver(name: str, drivers: Sequence[str]) -> None:
    if not any(map(gdal.GetDriverByName, drivers)):
        raise HyperpursuitError(
            f"{name} needs GDAL's {drivers[0]} driver, which this QGIS lacks: install it (with "
            "OSGeo4W, HDF5 is the package gdal-hdf5)."
        )


class _NoDoctype(ElementTree.TreeBuilder):
    """No product has a document type, and without one XML has no entities to expand or fetch."""

    def doctype(self, *_: object) -> None:
        raise ValueError("a DOCTYPE")
