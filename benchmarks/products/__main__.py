"""Time `prepare` beside plain GDAL, and write the table into the page on products.

It needs 12 GB of temporary disk. With an argument below 1, the mocks' sides are that share of
the real ones, and the table is only printed.
"""

from __future__ import annotations

import os
import sys
import tempfile
from pathlib import Path

from ...scripts.headless import Profile, find_program
from ..experiments.pages import DOCS, fill, table
from ..processes import apart, cost_of
from .cases import emit, sentinel2

HEADER = ["Mock", "Program", "Seconds", "CPU seconds", "Peak MB", "Output, MB"]


def measure(command: list[str], output: Path, profile: Profile) -> list[str]:
    os.sync()
    seconds, busy, peak = cost_of(command, profile)
    size = output.stat().st_size
    output.unlink()
    return [f"{seconds:.1f}", f"{busy:.1f}", f"{peak:.0f}", f"{size / 1e6:,.0f}"]


def main(share: float) -> None:
    rows = []
    for name, make in (("Sentinel-2", sentinel2), ("EMIT", emit)):
        with tempfile.TemporaryDirectory() as scratch:
            profile, output = Profile.with_checkout(Path(scratch)), Path(scratch, "image.tif")
            product, (program, *words) = apart(make, Path(scratch), share)
            ours = ["run", "hyperpursuit:prepare", "--", f"PRODUCT={product}", f"OUTPUT={output}"]
            commands = {
                "prepare": [profile.program, *ours],
                program: [find_program(program), *words, str(output)],
            }
            for title, command in commands.items():
                rows.append([name, f"`{title}`", *measure(command, output, profile)])
                print(*rows[-1], sep=" | ", flush=True)
    if share == 1:
        fill(DOCS / "reference" / "products.md", {"timings": table(HEADER, rows)})


if __name__ == "__main__":
    main(float(sys.argv[1]) if sys.argv[1:] else 1)
