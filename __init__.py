"""Hyperpursuit: classification of hyperspectral images, as a QGIS plugin and a Python library."""

import ctypes
import importlib.machinery
import importlib.util
import os
import sys
from pathlib import Path


def classFactory(iface: object) -> object:
    """The entry point that QGIS calls."""
    _load_numpy_with_its_own_blas()
    # Imported here so that `hyperpursuit.core` can be used without QGIS.
    from .plugin import Plugin  # noqa: PLC0415

    return Plugin(iface)


def _load_numpy_with_its_own_blas() -> None:
    """Debian's QGIS has GSL's plain BLAS loaded. numpy would bind to it, and multiply slowly.

    So the one library of numpy's that multiplies is loaded ahead, preferring what it was linked
    to. Python's own flags, by which every plugin's libraries are loaded, stay as they are.
    """
    if "numpy" in sys.modules or not _has_plain_gsl_blas():
        return
    if (spec := importlib.util.find_spec("numpy")) and spec.origin:
        name = f"_multiarray_umath{importlib.machinery.EXTENSION_SUFFIXES[0]}"
        for library in Path(spec.origin).parent.glob(f"*core/{name}"):
            ctypes.CDLL(str(library), os.RTLD_DEEPBIND)


def _has_plain_gsl_blas() -> bool:
    if not hasattr(os, "RTLD_DEEPBIND"):
        return False
    try:
        library = ctypes.CDLL("libgslcblas.so.0", os.RTLD_NOLOAD)
    except OSError:
        return False
    return not hasattr(library, "dgemm_")  # conda gives that name to a full BLAS
