"""Landsat 4 to 9, Collection 2 level 2: a GeoTIFF a band, described by an MTL file."""

from __future__ import annotations

import json
import re
from functools import partial

import numpy as np

from ..delivery import NO_FLAGS, Delivered
from ..description import (
    CIRRUS,
    CLOUD,
    FILL,
    SHADOW,
    Description,
    Flags,
    Request,
    SourceBand,
    other_level,
)

NAME = "Landsat Collection 2 level 2"
SIGNATURE = rb"LANDSAT_METADATA_FILE|L1_METADATA_FILE"
# The middle of each band's range in the USGS's band designations, in nanometres.
OLI = {1: 440, 2: 480, 3: 560, 4: 655, 5: 865, 6: 1610, 7: 2200}
TM = {1: 485, 2: 560, 3: 660, 4: 830, 5: 1650, 7: 2215}
ETM = TM | {4: 835, 7: 2220}
WAVELENGTHS = {"OLI_TIRS": OLI, "OLI": OLI, "TM": TM, "ETM": ETM}
# The bits of QA_PIXEL. Cloud is taken with its dilated edge.
QUALITY_BITS = {FILL: 0b1, CLOUD: 0b1010, CIRRUS: 0b100, SHADOW: 0b10000}


def describe(file: Delivered, request: Request) -> Description:
    groups = _groups(file)
    if "L1_METADATA_FILE" in groups:
        raise other_level(file.name, "Landsat Collection 1", NAME)
    contents = groups["PRODUCT_CONTENTS"]
    if not (level := contents["PROCESSING_LEVEL"]).startswith("L2"):
        raise other_level(file.name, f"Landsat {level}", NAME)
    # The same keys recur in the group for level 1, with other values.
    scaling = groups["LEVEL2_SURFACE_REFLECTANCE_PARAMETERS"]
    bands = [
        SourceBand(
            file.beside(contents[f"FILE_NAME_BAND_{number}"]).image(),
            0,
            f"B{number} ({wavelength} nm)",
            wavelength,
            float(scaling[f"REFLECTANCE_MULT_BAND_{number}"]),
            float(scaling[f"REFLECTANCE_ADD_BAND_{number}"]),
            nodata=0,
        )
        for number, wavelength in WAVELENGTHS[groups["IMAGE_ATTRIBUTES"]["SENSOR_ID"]].items()
    ]
    flags = []
    if request.mask_clouds:
        quality = file.beside(contents["FILE_NAME_QUALITY_L1_PIXEL"]).image(NO_FLAGS)
        tests = {kind: partial(_has_any, bits) for kind, bits in QUALITY_BITS.items()}
        flags.append(Flags(quality, [0], tests))
    return Description(f"Landsat {contents['LANDSAT_PRODUCT_ID']}", bands, flags)


def _has_any(bits: int, quality: np.ndarray) -> np.ndarray:
    return quality[0].astype(np.uint16, copy=False) & bits != 0


def _groups(file: Delivered) -> dict[str, dict[str, str]]:
    """The values in each group, from any of the MTL's three formats."""
    text = file.metadata().decode("utf-8-sig").lstrip()
    if text.startswith("{"):
        return json.loads(text)["LANDSAT_METADATA_FILE"]
    if text.startswith("<"):
        return {group.tag: {item.tag: item.text or "" for item in group} for group in file.xml()}
    groups: dict[str, dict[str, str]] = {}
    group: dict[str, str] = {}
    for key, value in re.findall(r'^ *(\w+) = "?([^"\r\n]*)', text, re.MULTILINE):
        if key == "GROUP":
            group = groups.setdefault(value, {})
        else:
            group[key] = value
    return groups
