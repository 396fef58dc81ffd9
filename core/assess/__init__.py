"""Judging maps, samples and methods: accuracy, areas, separability and suspect samples.

It may import the model, the methods, the three stages, `numerics` and `grid`,
and the basic types of `core`.
"""
