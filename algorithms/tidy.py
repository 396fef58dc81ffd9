"""Give a class map a minimum mapping unit, and merge some of its classes."""

from __future__ import annotations

from .files.maps.map_survey import survey
from .files.maps.merges import EXAMPLE, parse_merges
from .files.write.tidy_output import write_tidied
from .framework import declare
from .framework.base import Algorithm, Group
from .framework.job import Job
from .framework.mapping import class_map_input, open_class_map

MOST_MIN_PIXELS = 10**9  # GDAL counts a patch's pixels in 32 bits


class Tidy(Algorithm):
    ID = "tidy"
    TITLE = "Tidy a map"
    GROUP = Group.CLASSIFY
    TAGS = ("sieve", "minimum mapping unit", "mmu", "merge", "reclassify", "speckle", "generalise")
    HELP = """Removes the patches of a class map that are too small, and merges classes.

    Classes are merged first. Then each patch with too few pixels takes the class of its largest
    neighbour, until the only ones left are islands in nodata.

    The map keeps its class names, colours and nodata. Tidying changes its accuracy and its
    areas, so assess the tidied map."""

    def declare(self) -> list[declare.Definition]:
        least = (
            "The minimum mapping unit: half a hectare is 50 pixels of 10 m. Pixels are one patch "
            "where their sides touch. 1 keeps every patch."
        )
        merge = (
            f"Classes that become one, by name or number, in the form {EXAMPLE}. A group takes "
            "the value and colour of its first class, and its name too unless you give one."
        )
        return [
            class_map_input(),
            declare.integer(
                "MIN_PIXELS", "Smallest patch, in pixels", least, 4, 1, MOST_MIN_PIXELS
            ),
            declare.text("MERGE", "Classes to merge", merge),
            declare.raster_output(
                "OUTPUT", "Tidied map", "A GeoTIFF with the map's class values, names and colours."
            ),
        ]

    def execute(self, job: Job) -> None:
        monitor, min_pixels = job.monitor, job.integer("MIN_PIXELS")
        with open_class_map(job, "INPUT") as class_map:
            found = survey(class_map, [], monitor, lambda done: monitor.progress(0.1 * done))
            classes = class_map.classes(sorted(found.pixels.keys() | class_map.names.keys()))
            becomes = parse_merges(job.text("MERGE"), classes)
            tidied = write_tidied(
                job.output("OUTPUT"), class_map, becomes, min_pixels, monitor,
                lambda done: monitor.progress(0.1 + 0.9 * done),
            )  # fmt: skip
        if changes := [
            f"{c.name} is now {new.name}" for c in classes if (new := becomes[c.value]) != c
        ]:
            monitor.log(f"{'; '.join(changes)}.")
        if min_pixels > 1:
            monitor.log(
                f"Patches of fewer than {min_pixels:,} pixels held {tidied.n_changed:,} pixels "
                f"that changed class, {tidied.n_changed / max(tidied.n_pixels, 1):.1%} of the map. "
                f"Islands in nodata that are smaller, and stay: {tidied.n_islands:,}."
            )
