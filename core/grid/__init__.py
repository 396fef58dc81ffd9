"""Where pixels lie: windows, scenes, nodata and fill, runs of pixels, and shapes laid on a grid.

It may import only the basic types of `core`.
"""
