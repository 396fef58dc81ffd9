"""Reading class maps, ours or another tool's, and laying references over them.

It may import `samples`, `raster`, the shared modules of `files`, and `core`.
"""
