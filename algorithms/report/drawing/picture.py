"""A class map as a picture with its legend."""

from __future__ import annotations

import base64
from collections.abc import Sequence

import numpy as np
from qgis.PyQt.QtCore import QBuffer
from qgis.PyQt.QtGui import QImage

from .markup import Markup, tag
from .svg import FAINT, LEGEND_LINE, WIDTH, Key, box, canvas, channels, legend

LARGEST_SIDE = 560


def map_picture(
    indices: np.ndarray, names: Sequence[str], colours: Sequence[str], aspect: float = 1.0
) -> Markup:
    """Draw (rows, columns) indices into `names`; negative ones are left blank.

    `aspect` is a pixel's height over its width on the ground.
    """
    tallness = aspect * indices.shape[0] / indices.shape[1]
    width = min(LARGEST_SIDE / tallness, LARGEST_SIDE if tallness > 0.5 else WIDTH - 2)
    height = width * tallness
    keys = [
        Key(name, box(5, -6.5, 13, 13, fill=colour, stroke=FAINT, stroke_width=0.5))
        for name, colour in zip(names, colours)
    ]
    beside = width <= LARGEST_SIDE and len(keys) * LEGEND_LINE <= height + 60
    left, top = (width + 14, 0) if beside else (0, height + 12)
    key, key_height = legend(keys, left, top)

    palette = np.array([*((*channels(colour), 255) for colour in colours), (0,) * 4], np.uint8)
    encoded = base64.b64encode(_png(palette[np.maximum(indices, -1)])).decode()
    image = tag(
        "image",
        href=f"data:image/png;base64,{encoded}",
        x=1,
        y=1,
        width=float(width),
        height=float(height),
        preserveAspectRatio="none",
        style="image-rendering:pixelated",
    )
    border = box(1, 1, width, height, fill="none", stroke=FAINT)
    return canvas("Class map", max(height, top + key_height) + 2, image, border, key)


def _png(pixels: np.ndarray) -> bytes:
    """Encode (rows, columns, 4) bytes of red, green, blue and opacity."""
    rows, columns, _ = pixels.shape
    content = pixels.tobytes()  # the image does not keep its bytes alive
    image = QImage(content, columns, rows, 4 * columns, QImage.Format.Format_RGBA8888)
    file = QBuffer()
    image.save(file, "PNG")
    return bytes(file.data())
