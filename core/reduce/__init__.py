"""The first stage: from bands to about twenty features, and from those to a few.

Projection pursuit is in `pursuit` and `pursuit_fit`. Each extraction has a module of its own.

It may import `classify`, `spatial`, `numerics` and `grid`, and the basic types of `core`.
"""
