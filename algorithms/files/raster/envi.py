"""ENVI files, where GDAL's own reading is not enough."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from osgeo import gdal, gdal_array

from ....core.grid.windows import Window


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
