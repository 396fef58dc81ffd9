"""Running the plugin through `qgis_process`, away from the user's own QGIS profile."""

from __future__ import annotations

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent


def find_program(name: str) -> str:
    """A program of the QGIS that this Python belongs to. Debian's real binaries end in .bin."""
    folders = os.pathsep.join([str(Path(sys.base_prefix) / "bin"), os.environ["PATH"]])
    found = shutil.which(name, path=folders)
    if found is None:
        sys.exit(f"{name} is not on PATH.")
    return shutil.which(f"{found}.bin") or found


class Profile:
    """A QGIS profile in `folder`, with the plugin in `folder/plugins` enabled."""

    def __init__(self, folder: Path) -> None:
        self.program = find_program("qgis_process")
        self.environment = os.environ | {
            "QT_QPA_PLATFORM": "offscreen",
            "QGIS_PLUGINPATH": str(folder / "plugins"),
            "QGIS_CUSTOM_CONFIG_PATH": str(folder / "profile"),
            "PROJ_NETWORK": "OFF",
        }
        self.call("plugins", "enable", "hyperpursuit").check_returncode()

    @classmethod
    def with_checkout(cls, folder: Path) -> Profile:
        (folder / "plugins").mkdir()
        (folder / "plugins" / "hyperpursuit").symlink_to(ROOT, target_is_directory=True)
        return cls(folder)

    def call(self, *words: str) -> subprocess.CompletedProcess[str]:
        return subprocess.run(
            [self.program, *words], env=self.environment, capture_output=True, encoding="utf-8"
        )

    def attempt(self, algorithm: str, /, **parameters: object) -> subprocess.CompletedProcess[str]:
        """Run one of our algorithms, by its short name, whether or not it succeeds."""
        lists = {name: v if isinstance(v, list) else [v] for name, v in parameters.items()}
        pairs = [f"{name}={value}" for name, values in lists.items() for value in values]
        return self.call("--json", "run", f"hyperpursuit:{algorithm}", "--", *pairs)

    def run(self, algorithm: str, /, **parameters: object) -> dict[str, Any]:
        """The results of a run that must succeed."""
        done = self.attempt(algorithm, **parameters)
        if done.returncode:
            raise RuntimeError(f"{algorithm} failed: {done.stderr}")
        return json.loads(done.stdout[done.stdout.index("{") :])["results"]
