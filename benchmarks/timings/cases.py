"""What is timed. A file name stands for one of `inputs.MAKERS`, or for an output."""

from __future__ import annotations

from typing import NamedTuple

from .inputs import CLASS_COUNTS, FIELDS, SCENE

SMALL = str(SCENE)
LINEAR = {
    "PREPROCESS": "ppp", "N_GROUPS": 22, "EXTRACT": "da", "COVARIANCE": "pooled",
    "PRIORS": "equal", "SPATIAL": "none",
}  # fmt: skip
KERNEL = {"EXTRACT": "kernel", "COVARIANCE": "pooled", "PRIORS": "equal"}
FEW_BANDS = LINEAR | {"PREPROCESS": "none"}


class Case(NamedTuple):
    name: str
    algorithm: str
    parameters: dict[str, object]


def learning(
    name: str, algorithm: str, scene: str, layer: str = "points.gpkg", /, **rest: object
) -> Case:
    inputs = {"INPUT": scene, "TRAINING": layer, "CLASS_FIELD": "class_id"}
    return Case(name, algorithm, {**inputs, **rest})


def classify(name: str, scene: str, layer: str = "points.gpkg", /, **options: object) -> Case:
    return learning(name, "classify", scene, layer, OUTPUT="out.tif", **options)


def every_algorithm(size: str, scene: str, class_map: str, layer: str) -> list[Case]:
    applying: dict[str, object] = {"INPUT": scene, "MODEL": "out.json", "OUTPUT": "out.tif"}
    halves = {"TRAINING": "out-a.gpkg", "VALIDATION": "out-b.gpkg"}
    reference = {"REFERENCE": layer, "CLASS_FIELD": "class_id", "REPORT": "out.html"}
    return [
        classify(size, scene),
        classify(
            f"{size}, with report and confidence", scene, REPORT="out.html", CONFIDENCE="out-c.tif"
        ),
        learning(size, "train", scene, MODEL="out.json"),
        Case(size, "predict", applying),
        Case(size, "transform", applying),
        learning(size, "reduce", scene, OUTPUT="out.tif"),
        learning(size, "selectbands", scene, OUTPUT="out.tif", N_FEATURES=10),
        learning(size, "separability", scene, layer, TABLE="out.csv"),
        learning(size, "compare", scene, layer, TABLE="out.csv", REPORT="out.html"),
        learning(size, "checktraining", scene, layer, OUTPUT="out.gpkg"),
        learning(size, "suggest", scene, OUTPUT="out.gpkg"),
        Case(size, "prepare", {"INPUTS": scene, "OUTPUT": "out.tif"}),
        Case(size, "tidy", {"INPUT": class_map, "OUTPUT": "out.tif"}),
        Case(size, "split", {"INPUT": layer, "CLASS_FIELD": "class_id", **halves}),
        Case(size, "sample", {"INPUT": class_map, "OUTPUT": "out.gpkg"}),
        Case(size, "assess", {"INPUT": class_map, **reference}),
    ]


def method(**options: object) -> Case:
    name = " ".join(f"{key}={value}" for key, value in options.items())
    return learning(f"small, {name}", "train", SMALL, MODEL="out.json", SPATIAL="none", **options)


CASES = [
    Case("small", "sampledata", {"OUTPUT": "out.tif", "TRAINING": "out.gpkg"}),
    *every_algorithm("small", SMALL, "small-map.tif", str(FIELDS)),
    *every_algorithm("large", "large.tif", "map.tif", "many.gpkg"),
    *(method(EXTRACT=name) for name in ("dbfe", "nwfe", "select")),
    method(EXTRACT="dbfe", PREPROCESS="none"),
    method(INDEX="entropy"),
    method(COVARIANCE="looc", THRESHOLD=2),
    method(SUBCLASSES=True, ENHANCE=True),
    *(classify(f"small, {count} classes", SMALL, f"{count}.gpkg") for count in CLASS_COUNTS),
    classify("large, linear", "large.tif", **LINEAR),
    classify("large, linear with ECHO", "large.tif", **LINEAR | {"SPATIAL": "echo"}),
    classify("large, linear with smoothing", "large.tif", **LINEAR | {"SPATIAL": "smooth"}),
    classify("large, kernel", "large.tif", **KERNEL, SPATIAL="none"),
    classify("large, kernel with smoothing", "large.tif", **KERNEL, SPATIAL="smooth"),
    classify("ten times large, linear", "tenfold.tif", **LINEAR),
    classify("ten times large", "tenfold.tif"),
    classify("large as ENVI BIL, linear", "large.bil", **LINEAR),
    classify("large as a VRT of 200 files, linear", "bands.vrt", **LINEAR),
    classify("425 bands, linear", "deep.tif", **LINEAR),
    classify("425 bands", "deep.tif"),
    classify("Sentinel-2 tile, linear", "sentinel.tif", **FEW_BANDS),
    classify("Sentinel-2 tile", "sentinel.tif"),
    learning(
        "Sentinel-2 tile, 7 million training pixels",
        "train",
        "sentinel.tif",
        "huge.gpkg",
        MODEL="out.json",
    ),
    classify("large, 20,000 polygons", "large.tif", "many.gpkg"),
    classify("large, 50 classes", "large.tif", "fifty.gpkg"),
    classify("large and compressed, 1,000 scattered points", "packed.tif", "scattered.gpkg"),
]
