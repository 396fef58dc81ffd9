"""Writing rasters, layers and styles, and publishing them all together or not at all.

It may import `maps`, `samples`, `raster`, the shared modules of `files`, and `core`.
"""
