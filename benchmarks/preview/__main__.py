"""Time the panel in the desktop, and print a table of medians.

It needs xvfb-run and 1 GB of temporary disk.
With arguments, only scenes whose name holds all those words are run.
"""

from __future__ import annotations

import os
import shutil
import sys
import tempfile
from pathlib import Path

import numpy as np

from ...scripts.pictures import walk_through
from ..experiments.pages import table
from ..timings.inputs import FIELDS, PACKED, SCENE, scene

# The options of each GeoTIFF of 1,000 x 1,000 pixels and 200 bands; None for the sample itself.
SCENES = {
    "Sample scene": None,
    "1,000 x 1,000 x 200, plain": [],
    "1,000 x 1,000 x 200, compressed": PACKED,
}
HEADER = [
    *("Scene", "First map, s", "Around a new sample, s", "The whole view, s"),
    *("First suggestion, s", "Longest freeze, s"),
]


def timed(options: list[str] | None) -> list[str]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        shutil.copy(FIELDS, folder / "fields.gpkg")
        if options is None:
            shutil.copy(SCENE, folder / "scene.tif")
        else:
            scene(folder / "scene.tif", 1000, 200, options)
            os.sync()
        seen = walk_through(folder, Path(__file__).with_name("in_desktop.py"))
    step, freeze = max(seen["freezes"].items(), key=lambda pair: pair[1])
    seconds = [np.median(seen[key]) for key in ("first", "changes", "updates", "suggestion")]
    return [*(f"{each:.2f}" for each in seconds), f"{freeze:.3f} ({step})"]


if __name__ == "__main__":
    names = [name for name in SCENES if all(word in name for word in sys.argv[1:])]
    print(table(HEADER, [[name, *timed(SCENES[name])] for name in names]))
