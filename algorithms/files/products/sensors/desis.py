"""DESIS L2A: up to 235 bands from 400 to 1,000 nm, and an image with a band for each flag."""

from __future__ import annotations

from dataclasses import replace

from ..delivery import NO_FLAGS, Delivered
from ..description import CLOUD, SHADOW, Description, Flags, Request, among
from . import dlr

NAME = "DESIS L2A"
SIGNATURE = rb"(?s)\A\W*<.*DESIS"
# The bands of QL_QUALITY-2, from 0. Cloud over land and over water are apart.
QUALITY_BANDS = {SHADOW: [0], CLOUD: [5, 6]}


def describe(file: Delivered, request: Request) -> Description:
    product = dlr.describe_image(file, "DESIS", "gainOfBand", "offsetOfBand")
    if not request.mask_clouds:
        return product
    quality = dlr.part(file, "QL_QUALITY-2").image(NO_FLAGS)
    flags = [Flags(quality, bands, {kind: among(1)}) for kind, bands in QUALITY_BANDS.items()]
    return replace(product, flags=[dlr.fill_flags(product), *flags])
