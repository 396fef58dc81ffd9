"""Turning a product's quality layers into one mask, and counting what it hides."""

from __future__ import annotations

from collections import Counter
from pathlib import Path

import numpy as np

from ....core.errors import HyperpursuitError
from ....core.grid.windows import tiles
from ....core.monitor import Progress
from .coding import Coding
from .description import FILL, KINDS, Description, SourceBand
from .geotiff import new_geotiff
from .sources import piece_size

MASK_CODING = Coding(np.dtype(np.uint8), None)


def write_mask(path: Path, part: Description, progress: Progress) -> Counter[str]:
    """Write 1 where any flag is set, on the flags' own grid. Gives the pixels of each kind."""
    place = part.flags[0].source.place
    if any(flags.source.place.shape != place.shape for flags in part.flags):
        raise HyperpursuitError(
            f"The quality layers of {part.title} differ in size, and only the product as "
            "delivered is supported."
        )
    pixel_bytes = {
        flags.source: max(len(flags.bands), flags.source.block[0]) * flags.source.dtype.itemsize
        for flags in part.flags
    }
    deepest = max(pixel_bytes, key=pixel_bytes.__getitem__)
    # The tests make a few arrays of their own.
    _, *size = piece_size((1, *deepest.block[1:]), place.shape, pixel_bytes[deepest] + len(KINDS))
    windows = list(tiles(place.shape, (size[0], size[1])))
    counts: Counter[str] = Counter()
    band = SourceBand(deepest, 0, "Masked")
    with new_geotiff(path, [band], place, MASK_CODING, compress=True) as write:
        for done, window in enumerate(windows):
            progress(done / len(windows))
            found: dict[str, np.ndarray] = {}
            for source, bands, tests in part.flags:
                values = source.read(window, bands)
                found |= {kind: test(values) for kind, test in tests.items()}
            hidden = np.zeros((window.height, window.width), bool)
            for kind in sorted(found, key=KINDS.index):
                counts[kind] += int(np.count_nonzero(found[kind] & ~hidden))
                hidden |= found[kind]
            write(window, [1], hidden.view(np.uint8)[None])
    return counts


def cloud_share(part: Description, counts: Counter[str]) -> str | None:
    """A sentence for the log, if the product flags more than fill."""
    rows, columns = part.flags[0].source.place.shape
    imaged = max(rows * columns - counts[FILL], 1)
    if not (shares := {kind: n / imaged for kind, n in counts.items() if kind != FILL}):
        return None
    each = ", ".join(f"{kind} {share:.1%}" for kind, share in shares.items())
    return f"{sum(shares.values()):.1%} of the scene is flagged, and becomes nodata: {each}."
