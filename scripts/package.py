"""Build the zip that QGIS's plugin manager and the plugin repository take."""

from __future__ import annotations

import configparser
import zipfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
CONTENTS = (
    *("__init__.py", "plugin.py", "metadata.txt", "LICENSE", "README.md", "CHANGELOG.md"),
    *("algorithms/**/*.py", "core/**/*.py", "panel/*.py"),
    *("icons/*.svg", "i18n/*.qm", "models/*.model3"),
    *("sample/README.md", "sample/*.tif", "sample/*.gpkg"),
    *("docs/**/*.md", "docs/**/*.png", "docs/**/*.svg"),
)


def read_metadata() -> configparser.SectionProxy:
    parser = configparser.ConfigParser()
    parser.read(ROOT / "metadata.txt", encoding="utf-8")
    return parser["general"]


def build(folder: Path) -> Path:
    folder.mkdir(exist_ok=True)
    path = folder / f"hyperpursuit-{read_metadata()['version']}.zip"
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
        for file in sorted(file for pattern in CONTENTS for file in ROOT.glob(pattern)):
            archive.write(file, "hyperpursuit" / file.relative_to(ROOT))
    return path


if __name__ == "__main__":
    print(build(ROOT / "dist"))
