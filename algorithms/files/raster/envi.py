"""ENVI files, where GDAL's own reading is not enough."""

from __future__ import annotations

import hashlib
import os
import re
from dataclasses import dataclass
from html import escape
from pathlib import Path

import numpy as np
from osgeo import gdal, gdal_array

from ....core.grid.windows import Window

# GDAL stops reading a header at a line of 10,000 characters.
LONG_LINE = re.compile(rb"^[^\r\n]{9990,}", re.MULTILINE)


@dataclass(frozen=True)
class EnviCube:
    """The bare array of an uncompressed ENVI file, from byte `start` of `path`."""

    path: str
    start: int
    interleave: str
    dtype: np.dtype
    shape: tuple[int, int, int]

    @classmethod
    def of(cls, dataset: gdal.Dataset) -> EnviCube | None:
        if dataset.GetDriver().ShortName != "ENVI":
            return None
        header = {key.lower(): text for key, text in dataset.GetMetadata("ENVI").items()}
        if header.get("file_compression", "0") != "0" or "major_frame_offsets" in header:
            return None
        dtype = np.dtype(
            gdal_array.GDALTypeCodeToNumericTypeCode(dataset.GetRasterBand(1).DataType)
        )
        return cls(
            dataset.GetFileList()[0],
            int(header.get("header_offset") or 0),
            dataset.GetMetadataItem("INTERLEAVE", "IMAGE_STRUCTURE"),
            dtype.newbyteorder(">" if header.get("byte_order") == "1" else "<"),
            (dataset.RasterYSize, dataset.RasterXSize, dataset.RasterCount),
        )

    @property
    def line_bytes(self) -> int:
        return self.shape[1] * self.shape[2] * self.dtype.itemsize

    @property
    def missing_bytes(self) -> int:
        """How much shorter the file is than its header says. GDAL reads on without an error."""
        return max(self.start + self.shape[0] * self.line_bytes - gdal.VSIStatL(self.path).size, 0)

    @property
    def has_whole_lines(self) -> bool:
        """Whether `read_into` can be used: a BIL or BIP file on a disk.

        GDAL reads these several times slower, and in 3.6 its direct reading of BIL is wrong.
        """
        return self.interleave in ("LINE", "PIXEL") and Path(self.path).is_file()

    def read_into(self, pixels: np.ndarray, window: Window) -> None:
        """Fill (rows, columns, bands) with every band of a window."""
        _, width, n_bands = self.shape
        line = np.empty(width * n_bands, self.dtype)
        by_pixel = self.interleave == "PIXEL"
        spectra = line.reshape(width, n_bands) if by_pixel else line.reshape(n_bands, width).T
        with open(self.path, "rb") as file:
            file.seek(self.start + window.row * self.line_bytes)
            for row in pixels:
                file.readinto(line.view(np.uint8).data)
                row[...] = spectra[window.slices[1]]


def long_header(data: str) -> Path | None:
    """The ENVI header beside a file, if it has a line that is too long for GDAL."""
    stems, suffixes = (data, os.path.splitext(data)[0]), (".hdr", ".HDR")
    for path in (stem + suffix for stem in stems for suffix in suffixes):
        if os.path.isfile(path):
            header = Path(path).read_bytes()
            return Path(path) if header.startswith(b"ENVI") and LONG_LINE.search(header) else None
    return None


def with_short_lines(data: str) -> str | None:
    """For an ENVI file with a `long_header`, a name that opens it with all its keys.

    GDAL looks for a header beside the data, so both get a stand-in, side by side in memory.
    No pixel is copied, and the same file always gets the same stand-ins.
    """
    if not os.path.isfile(data) or (path := long_header(data)) is None:
        return None
    header = path.read_bytes()
    # Within braces, GDAL joins lines as they are.
    header = LONG_LINE.sub(lambda line: b"\n".join(re.findall(rb".{1,5000}", line[0])), header)
    data, size = os.path.abspath(data), os.path.getsize(data)
    key = hashlib.sha256(f"{data} {size}".encode() + header).hexdigest()
    folder = f"/vsimem/hyperpursuit/{key}"
    stand_in = f"{folder}/{Path(data).name}"
    if gdal.VSIStatL(stand_in) is None:
        gdal.FileFromMemBuffer(f"{folder}.txt", header)
        gdal.FileFromMemBuffer(f"{stand_in}.hdr", _stand_in(f"{folder}.txt", len(header)))
        gdal.FileFromMemBuffer(stand_in, _stand_in(data, size))
    driver = gdal.IdentifyDriver(name := f"/vsisparse/{stand_in}")
    return name if driver and driver.ShortName == "ENVI" else None  # not a GeoTIFF of that name


def _stand_in(path: str, size: int) -> bytes:
    return (
        f"<VSISparseFile><Length>{size}</Length><SubfileRegion>"
        f'<Filename relative="0">{escape(path)}</Filename><RegionLength>{size}</RegionLength>'
        "</SubfileRegion></VSISparseFile>"
    ).encode()
