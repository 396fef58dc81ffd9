"""From a vector layer to labelled pixels and their spectra.

It may import `raster`, the shared modules of `files`, and `core`.
"""
