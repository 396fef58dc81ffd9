"""Hyperpursuit: classification of hyperspectral images, as a QGIS plugin and a Python library."""


def classFactory(iface: object) -> object:
    """The entry point that QGIS calls."""
    # Imported here so that `hyperpursuit.core` can be used without QGIS.
    from .plugin import Plugin  # noqa: PLC0415

    return Plugin()
