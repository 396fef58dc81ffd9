"""Reports: HTML pages with SVG figures, and METRICS.

It may import `drawing`, `files` and `core`.
"""
