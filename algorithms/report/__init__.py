"""Reports: HTML pages with SVG figures, and METRICS.

It may import `files` and `core`.
"""
