"""The one way from a labelled vector layer to labelled pixels."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import compress
from typing import NamedTuple

import numpy as np

from ....core.descriptions import MapClass
from ....core.errors import HyperpursuitError
from ....core.grid.runs import Runs, fair_shares
from ....core.grid.windows import Window
from ....core.monitor import SILENT, Monitor
from ..raster.grid import Grid
from .label_doubts import doubts
from .label_notes import Overlaps, lost_class_notes, skipped_notes, validation_notes
from .label_values import Label, check_class_field, label_of, require_decoded, sort_key
from .legend import define_classes, match_classes, matching_notes, read_style, share_a_name
from .name_fields import name_fields, renumbered
from .shapes import lay_on_grid, no_overlap_error, read_drawn
from .vector_input import VectorInput

PIXELS_PER_CLASS = 10_000
NO_LABEL = -1


class LabelledPixels(NamedTuple):
    """Pixels in row order: `positions` is (pixels, 2) row and column, and the rest (pixels,).

    `sample_ids` number single points, lines and polygons by where they lie, so they do not
    depend on the layer's order. `source_ids` are the layer's own feature ids.
    """

    positions: np.ndarray
    labels: np.ndarray
    sample_ids: np.ndarray
    group_ids: np.ndarray
    source_ids: np.ndarray

    def take(self, chosen: np.ndarray) -> LabelledPixels:
        return LabelledPixels(*(values[chosen] for values in self))


@dataclass(frozen=True)
class Labels:
    """Every labelled pixel of a layer, each once.

    legend : the classes, by the label that the layer gives them.
    runs : the pixels, in order, owned by shape.
    shape_labels, shape_groups, shape_sources : (shapes,) class index, group and feature id.
    notes : what was left out and why, and what looks mistyped.
    layer, name_field : where they were read from.
    """

    legend: dict[Label, MapClass]
    runs: Runs
    shape_labels: np.ndarray
    shape_groups: np.ndarray
    shape_sources: np.ndarray
    notes: tuple[str, ...]
    layer: VectorInput
    name_field: str = ""

    @property
    def classes(self) -> tuple[MapClass, ...]:
        return tuple(self.legend.values())

    @property
    def totals(self) -> np.ndarray:
        """The pixels of each class."""
        return self.runs.owned_by(self.shape_labels[self.runs.owners]).sizes(len(self.legend))

    def pixels(
        self, limit: int | np.ndarray | None = PIXELS_PER_CLASS, seed: int = 0
    ) -> LabelledPixels:
        """At most `limit` pixels of each class, shared as equally as may be among its shapes."""
        rng = np.random.default_rng(seed)
        counts = self.runs.sizes(len(self.shape_labels))
        limits = np.broadcast_to(counts.sum() if limit is None else limit, len(self.legend))
        for index, most in enumerate(limits):
            in_class = self.shape_labels == index
            counts[in_class] = fair_shares(counts[in_class], int(most), rng)
        pixels, shapes = self.runs.draw(counts, rng)
        return LabelledPixels(
            np.column_stack(np.divmod(pixels, self.runs.width)),
            self.shape_labels[shapes],
            shapes,
            self.shape_groups[shapes],
            self.shape_sources[shapes],
        )

    def paint(self, window: Window) -> np.ndarray:
        """(rows, columns) class indices in a window, negative where there is no label."""
        return self.runs.paint(window, self.shape_labels)


def read_labels(
    layer: VectorInput,
    grid: Grid,
    class_field: str,
    name_field: str = "",
    group_field: str = "",
    monitor: Monitor = SILENT,
) -> Labels:
    """The labelled pixels of a layer. Classes without a pixel are left out, and named in notes."""
    style = read_style(layer)
    fields = [class_field, name_field, group_field, style.field if style else ""]
    drawn = read_drawn(layer, list(filter(None, fields)), grid, monitor)
    for field in filter(None, (class_field, name_field, group_field)):
        require_decoded(drawn.columns[field], field)
    given = list(map(label_of, drawn.columns[class_field]))
    check_class_field(given, class_field)
    legend = define_classes(drawn.columns, class_field, name_field, style)
    index_of: dict[Label | None, int] = {label: index for index, label in enumerate(legend)}
    labels = np.array([index_of.get(label, NO_LABEL) for label in given])
    groups = _group_numbers(drawn.columns[group_field] if group_field else [None] * len(given))

    shapes = lay_on_grid(drawn, grid, monitor)
    runs = Runs.joined([shapes.runs, shapes.small])
    runs = runs.take(labels[shapes.samples[runs.owners]] != NO_LABEL)
    if not runs:
        raise no_overlap_error(drawn, grid)
    per_shape = [values[shapes.samples] for values in (labels, groups, np.array(drawn.ids))]
    found, tally = _resolved(layer, legend, runs, *per_shape)
    notes = skipped_notes(drawn, shapes, labels == NO_LABEL, tally)
    notes += lost_class_notes(found.classes, found.totals, drawn, shapes, labels)
    for note in notes:
        monitor.log(note)
    warnings = doubts(layer.role, drawn.columns[class_field], drawn.columns.get(name_field, ()))
    for warning in warnings:
        monitor.warn(warning)
    return _without_empty_classes(replace(found, notes=(*warnings, *notes), name_field=name_field))


def read_training(
    layer: VectorInput,
    grid: Grid,
    class_field: str,
    name_field: str = "",
    group_field: str = "",
    monitor: Monitor = SILENT,
) -> Labels:
    """As `read_labels`, and at least two classes must have pixels."""
    labels = read_labels(layer, grid, class_field, name_field, group_field, monitor)
    require_two_classes([each.name for each in labels.classes], labels.notes)
    return labels


def read_validation(
    layer: VectorInput, grid: Grid, class_field: str, training: Labels, monitor: Monitor = SILENT
) -> Labels:
    """Labelled pixels that are not training pixels, indexed as the training classes are.

    Classes that only this layer has follow the training classes.
    """
    has_names = layer.source.fields().lookupField(training.name_field) >= 0
    name_field = training.name_field if has_names else ""
    own = read_labels(layer, grid, class_field, name_field, monitor=monitor)
    indices, classes = match_classes(own.legend, training.classes)
    matched = [
        (label, each.name, classes[index])
        for (label, each), index in zip(own.legend.items(), indices)
        if index < len(training.classes)
    ]
    _require_same_codes(own, training, class_field, matched, monitor)
    runs = own.runs.without(training.runs)
    if not runs:
        raise HyperpursuitError(
            f"Every pixel of the {layer.role} layer is also a training pixel, so it cannot test "
            "the map. Use other samples, such as those that the split algorithm sets aside."
        )
    notes = validation_notes(
        layer.role, own.runs.n_pixels - runs.n_pixels, classes[len(training.classes) :]
    )
    notes += [f"{layer.role}: {note}" for note in matching_notes(matched, training.layer.role)]
    for note in notes:
        monitor.log(note)
    return replace(
        own,
        legend={each.value: each for each in classes},
        runs=runs,
        shape_labels=np.array(indices)[own.shape_labels],
        notes=(*own.notes, *notes),
    )


def require_two_classes(names: Sequence[str], notes: Sequence[str] = ()) -> None:
    """Refuse to train on the classes called `names`, if too few. `notes` may say why they are."""
    if len(names) < 2:
        found = f"only '{names[0]}' has any" if names else "none has any"
        advice = "Check the class field, or add samples of another class."
        raise HyperpursuitError(
            " ".join([f"At least two classes need training pixels, but {found}.", *notes, advice])
        )


def _require_same_codes(
    own: Labels,
    training: Labels,
    class_field: str,
    matched: Sequence[tuple[Label, str, MapClass]],
    monitor: Monitor,
) -> None:
    """Refuse a validation layer that plainly labels its classes otherwise than the training."""
    role, other = own.layer.role, training.layer.role
    by_number = [
        match
        for label, name, match in matched
        if isinstance(label, int) and not share_a_name(label, name, match)
    ]
    # The value of a class that was labelled with text is ours, and no code of the user's.
    if not matched or any(match.value not in training.legend for match in by_number):
        raise HyperpursuitError(
            f"The field '{class_field}' holds labels such as '{next(iter(own.legend))}' in {role}, "
            f"and '{next(iter(training.legend))}' in {other}, which do not correspond. Label both "
            "layers with the same names, or the same numbers."
        )
    if by_number:
        named = [name_fields(each.layer, class_field, monitor) for each in (own, training)]
        by_class = {label_of(each.name): each.value for each in training.classes}
        for field, numbers in named[0].items():
            if clash := renumbered(numbers, named[1].get(field, by_class)):
                raise HyperpursuitError(
                    f"The numbers in '{class_field}' differ between the layers: '{clash[0]}' is "
                    f"{clash[1]} in {role}, and {clash[2]} in {other}. Renumber one of them, or "
                    f"have the names in a field '{field}' of both and make that the class field."
                )


def _group_numbers(attributes: Sequence[object]) -> np.ndarray:
    """A number for each sample's group, in sorted order. NO_LABEL where the value is empty."""
    given = list(map(label_of, attributes))
    distinct = sorted({label for label in given if label is not None}, key=sort_key)
    numbers: dict[Label | None, int] = {label: index for index, label in enumerate(distinct)}
    return np.array([numbers.get(label, NO_LABEL) for label in given])


def _resolved(
    layer: VectorInput,
    legend: dict[Label, MapClass],
    runs: Runs,
    labels: np.ndarray,
    groups: np.ndarray,
    sources: np.ndarray,
) -> tuple[Labels, Overlaps]:
    """Settle overlaps and number the shapes by place. The arrays have a value for each shape."""
    runs, order = runs.numbered_by_position(labels, groups)
    merged = runs.merged(labels[order])
    kept, n_disputed = merged.unshared()
    kept, order_kept = kept.numbered_by_position()
    order = order[order_kept]
    # A group takes the number of its first shape, so a shape without a group is its own.
    _, first, member_of = np.unique(groups[order], return_index=True, return_inverse=True)
    firsts = np.where(groups[order] == NO_LABEL, np.arange(len(order)), first[member_of])
    group_ids = np.unique(firsts, return_inverse=True)[1]
    return (
        Labels(legend, kept, labels[order], group_ids, sources[order], (), layer),
        Overlaps(n_disputed, n_shapes_hidden=len(np.setdiff1d(runs.owners, merged.owners))),
    )


def _without_empty_classes(labels: Labels) -> Labels:
    present = labels.totals > 0
    return replace(
        labels,
        legend=dict(compress(labels.legend.items(), present)),
        shape_labels=(np.cumsum(present) - 1)[labels.shape_labels],
    )
