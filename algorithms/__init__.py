"""The Processing provider, and one thin module for each algorithm.

It may import `framework`, `report`, `files` and `core`.
"""
