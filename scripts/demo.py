"""Classify the sample scene, as a headless user would."""

import sys
import tempfile
from pathlib import Path

from .headless import ROOT, Profile

OUTPUTS = {
    "OUTPUT": "map.tif",
    "CONFIDENCE": "confidence.tif",
    "REPORT": "report.html",
    "MODEL": "model.json",
}


def main(folder: Path) -> None:
    folder.mkdir(exist_ok=True)
    print("Classifying Indian Pines: 200 bands, 16 classes...", flush=True)
    with tempfile.TemporaryDirectory() as scratch:
        results = Profile.with_checkout(Path(scratch)).run(
            "classify",
            INPUT=ROOT / "sample" / "scene.tif",
            TRAINING=ROOT / "sample" / "fields.gpkg",
            CLASS_FIELD="class_id",
            NAME_FIELD="class_name",
            **{name: folder / file for name, file in OUTPUTS.items()},
        )
    print(f"Open the map in QGIS:         {results['OUTPUT']}")
    print(f"Open the report in a browser: {results['REPORT']}")
    print(f"The confidence raster and the model are in {folder} too.")


if __name__ == "__main__":
    main(Path(sys.argv[1]) if sys.argv[1:] else ROOT / "demo")
