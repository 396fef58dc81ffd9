"""Where pixels lie: windows, scenes, runs of pixels, and shapes laid on a grid.

It may import only the basic types of `core`.
"""
