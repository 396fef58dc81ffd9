"""Hyperpursuit: classification of hyperspectral images, as a QGIS plugin and a Python library."""

import importlib
import os
import sys


def classFactory(iface: object) -> object:
    """The entry point that QGIS calls."""
    _load_numpy_with_its_own_blas()
    # Imported here so that `hyperpursuit.core` can be used without QGIS.
    from .plugin import Plugin  # noqa: PLC0415

    return Plugin()


def _load_numpy_with_its_own_blas() -> None:
    """Debian's QGIS has GSL's plain BLAS loaded. numpy would bind to it, and multiply slowly."""
    if not hasattr(os, "RTLD_DEEPBIND"):
        return
    flags = sys.getdlopenflags()
    sys.setdlopenflags(flags | os.RTLD_DEEPBIND)
    try:
        importlib.import_module("numpy")
    finally:
        sys.setdlopenflags(flags)
