"""Measurements for the manual. None of this is part of the plugin."""
