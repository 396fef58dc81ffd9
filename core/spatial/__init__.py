"""The third stage: what a pixel's neighbours add, by smoothing or ECHO.

It may import `numerics` and `grid`, and the basic types of `core`.
"""
