"""What the algorithms share: the base class, a run's job, declared parameters and destinations.

`fitting` and `mapping` are the steps that several algorithms take. It may import `report`, `files`
and `core`.
"""
