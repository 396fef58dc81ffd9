"""The second stage: from features to a score for each class, by maximum likelihood.

It may import `spatial`, `numerics` and `grid`, and the basic types of `core`.
"""
