"""Linear algebra and statistics that every stage uses: projections, covariances, calibration.

It may import `grid`, and the basic types of `core`.
"""
