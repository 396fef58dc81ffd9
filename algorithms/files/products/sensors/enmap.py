"""EnMAP L2A: 224 bands from two detectors that overlap, and an image for each kind of flag."""

from __future__ import annotations

from dataclasses import replace

from ..delivery import NO_FLAGS, Delivered
from ..description import CIRRUS, CLOUD, SHADOW, Description, Flags, Request, among
from . import dlr

NAME = "EnMAP L2A"
SIGNATURE = rb"(?s)<level_X.*(?i:enmap)"
# Cirrus is graded thin, medium or thick.
LAYERS = {
    "CLOUD": {CLOUD: among(1)},
    "CIRRUS": {CIRRUS: among(1, 2, 3)},
    "CLOUDSHADOW": {SHADOW: among(1)},
}


def describe(file: Delivered, request: Request) -> Description:
    product = dlr.describe_image(file, "EnMAP", "GainOfBand", "OffsetOfBand")
    if not request.mask_clouds:
        return product
    flags = [
        Flags(dlr.part(file, f"QL_QUALITY_{layer}").image(NO_FLAGS), [0], tests)
        for layer, tests in LAYERS.items()
    ]
    return replace(product, flags=[dlr.fill_flags(product), *flags])
