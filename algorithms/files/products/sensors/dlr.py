"""What EnMAP and DESIS share: DLR delivers both as one image beside an XML file."""

from __future__ import annotations

import re
from xml.etree.ElementTree import Element  # nosec B405: only the type

from ..delivery import DRIVERS, Delivered, text_in
from ..description import FILL, Description, Flags, among, other_level, spectrum

FILL_VALUE = -32768  # unless the metadata gives another


def describe_image(file: Delivered, sensor: str, gain_tag: str, offset_tag: str) -> Description:
    """The bands, with a flag for the fill around the scene."""
    root = file.xml()
    if (level := _level(file, root)) != "L2A":
        raise other_level(file.name, f"{sensor} {level}", f"{sensor} L2A")
    if not (listed := root.findall(".//bandCharacterisation/*[wavelengthCenterOfBand]")):
        raise KeyError("bandCharacterisation")
    wavelengths, gains, offsets = (
        [float(text_in(band, tag)) for band in listed]
        for tag in ("wavelengthCenterOfBand", gain_tag, offset_tag)
    )
    fill = float(root.findtext(".//backgroundValue") or FILL_VALUE)
    image = part(file, "SPECTRAL_IMAGE").image()
    bands = spectrum(image, wavelengths, fill, gains, offsets)
    title = f"{sensor} {_stem(file).rstrip('-')}"
    return Description(title, bands).without_empty(fill)


def fill_flags(product: Description) -> Flags:
    """The quality layers do not all mark the fill, so the first band tells."""
    band = product.bands[0]
    return Flags(band.source, [band.index], {FILL: among(band.nodata or 0)})


def part(metadata: Delivered, name: str) -> Delivered:
    """One of the product's images, in whichever format it was ordered."""
    extensions = "|".join(map(re.escape, DRIVERS))
    pattern = f"{re.escape(_stem(metadata) + name)}(_COG)?({extensions})"
    found = (f for f in metadata.neighbours() if re.fullmatch(pattern, f.name, re.IGNORECASE))
    return next(found, metadata.beside(f"{_stem(metadata)}{name}.tif"))


def _stem(metadata: Delivered) -> str:
    return re.sub(r"(METADATA)?\.xml$", "", metadata.name, flags=re.IGNORECASE)


def _level(file: Delivered, root: Element) -> str:
    if stated := re.search(r"L[012][A-C]?\b", f"{root.findtext('.//level')} {file.name}"):
        return stated[0]
    raise KeyError("level")
