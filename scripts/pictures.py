"""Remake the screenshots of the README and the tutorial."""

from __future__ import annotations

import json
import shutil
import subprocess
import tempfile
from pathlib import Path
from typing import Any

from .headless import ROOT, Profile, find_program

TOOLBOX, PANEL = ROOT / "scripts" / "walkthrough.py", ROOT / "scripts" / "panel_walkthrough.py"
PICTURES = {TOOLBOX: ("sample", "dialog", "map"), PANEL: ("patch", "panel", "suggestion")}
# A new profile would fetch news, fonts and plugin lists.
OFFLINE = r"""
[app]
news-feed\items\httpsfeedqgisorg\disabled=true
[core]
NewsFeed\httpsfeedqgisorg\disabled=true
[fonts]
downloadMissingFonts=false
[plugins]
automatically-check-for-updates=false
"""


def walk_through(folder: Path, script: Path) -> dict[str, Any]:
    """Run a script in the desktop, in a new profile in `folder`, and say what it saw."""
    settings = folder / "profile" / "profiles" / "default" / "QGIS" / "QGIS3.ini"
    settings.parent.mkdir(parents=True)
    settings.write_text(OFFLINE, "utf-8")
    environment = Profile.with_checkout(folder).environment
    environment |= {"WALKTHROUGH": str(folder), "QT_QPA_PLATFORM": "xcb"}
    command = [
        *("xvfb-run", "--auto-servernum", "--server-args=-screen 0 1280x1024x24"),
        *(find_program("qgis"), "--nologo", "--noversioncheck"),
        *("--profiles-path", str(folder / "profile")),
        *("--code", str(script)),
    ]
    subprocess.run(command, env=environment, check=True, timeout=600)
    return json.loads((folder / "seen.json").read_text("utf-8"))


if __name__ == "__main__":
    for script, names in PICTURES.items():
        with tempfile.TemporaryDirectory() as scratch:
            walk_through(Path(scratch), script)
            for name in names:
                figure = ROOT / "docs" / "figures" / f"qgis-{name}.png"
                shutil.copy(Path(scratch) / f"{name}.png", figure)
