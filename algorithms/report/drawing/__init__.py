"""What reports are made of: safe markup, the page, charts and pictures. None knows of a run.

It may import `files` and `core`.
"""
