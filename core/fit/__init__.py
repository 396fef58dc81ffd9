"""From samples to a model: the plan, its fit, its calibration and its held-out predictions.

It may import `assess`, the model, the methods, the three stages, `numerics` and `grid`,
and the basic types of `core`.
"""
