"""Reading imagery: its bands, grid, nodata and layout, and the one pass over a scene.

It may import only the shared modules of `files`, and `core`.
"""
