"""Sentinel-2 L2A: a JPEG 2000 file for each band and resolution, listed in MTD_MSIL2A.xml.

GDAL's own driver gives each resolution apart, with quality layers among the bands and no scale.
"""

from __future__ import annotations

from xml.etree.ElementTree import Element  # nosec B405: only the type

from ..delivery import NO_FLAGS, Delivered, text_in
from ..description import (
    CIRRUS,
    CLOUD,
    FILL,
    SHADOW,
    Description,
    Flags,
    Request,
    SourceBand,
    among,
    other_level,
)

NAME = "Sentinel-2 L2A"
SIGNATURE = rb"Level-\w\w_User_Product"
NODATA, SATURATED = 0, 65535
CIRRUS_BAND = "B10"  # sees no ground, so level 2A has no file for it
# The scene classification (SCL). 1 is saturated or defective.
CLASSES = {FILL: among(0, 1), CLOUD: among(8, 9), CIRRUS: among(10), SHADOW: among(3)}
CLASSES_RESOLUTION = 20


def describe(file: Delivered, request: Request) -> Description:
    root = file.xml()
    if (level := text_in(root, "PROCESSING_LEVEL")) != "Level-2A":
        raise other_level(file.name, f"Sentinel-2 {level}", NAME)
    full_scale = float(text_in(root, "BOA_QUANTIFICATION_VALUE"))
    # Products from before processing baseline 04.00 list no offsets, and have none.
    offsets = {each.get("band_id"): float(each.text or "") for each in root.iter("BOA_ADD_OFFSET")}
    bands = []
    for band in root.iter("Spectral_Information"):
        if (name := band.attrib["physicalBand"]) == CIRRUS_BAND:
            continue
        resolution = max(float(text_in(band, "RESOLUTION")), request.resolution)
        image = _file_of(file, root, f"B{name[1:]:0>2}", resolution).image()
        wavelength = float(text_in(band, "CENTRAL"))
        offset = offsets[band.attrib["bandId"]] if offsets else 0
        scaling = 1 / full_scale, offset / full_scale
        label = f"{name} ({wavelength:g} nm)"
        bands.append(SourceBand(image, 0, label, wavelength, *scaling, NODATA, SATURATED))
    if not bands:
        raise KeyError("Spectral_Information")
    flags = []
    if request.mask_clouds:
        classes = _file_of(file, root, "SCL", CLASSES_RESOLUTION).image(NO_FLAGS)
        flags.append(Flags(classes, [0], CLASSES))
    return Description(f"Sentinel-2 {text_in(root, 'PRODUCT_URI')}", bands, flags)


def _file_of(metadata: Delivered, root: Element, layer: str, resolution: float) -> Delivered:
    """The coarsest of a layer's files that is as fine as `resolution`."""
    granule = root.find(".//Granule")
    suffix = ".tif" if granule is not None and granule.get("imageFormat") == "GeoTIFF" else ".jp2"
    names = [each.text or "" for each in root.iter("IMAGE_FILE")]
    for size in (60, 20, 10):
        for name in names:
            if size <= resolution and name.endswith(f"_{layer}_{size}m"):
                return metadata.beside(name + suffix)
    raise KeyError(layer)
