"""Using a model again: its file, and whether it fits another image.

It may import the model, the methods, the three stages, `numerics` and `grid`, and the basic types
of `core`.
"""
