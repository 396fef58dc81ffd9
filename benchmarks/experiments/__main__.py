"""Rerun every experiment: `make experiments`."""

from . import geometry, pines_1994, pines_1998, synthetic
from .pages import DOCS, fill

PAGES = {
    "reference/geometry.md": (geometry,),
    "reference/experiments.md": (synthetic, pines_1994, pines_1998),
}

for page, experiments in PAGES.items():
    for experiment in experiments:
        print(experiment.__doc__, flush=True)
        fill(DOCS / page, experiment.run())
    print(f"Wrote {DOCS / page}")
