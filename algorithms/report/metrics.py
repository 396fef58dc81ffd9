"""The figures of an accuracy assessment, as JSON."""

from __future__ import annotations

import json
from collections.abc import Sequence
from typing import Any

import numpy as np

from ..files.maps.map_accuracy import MapAccuracy
from ..files.write.vector_output import plain
from .accuracy import row_names


def metrics_json(accuracy: MapAccuracy, notes: Sequence[str]) -> str:
    """A figure that is not available is null."""
    confusion, adjusted, summary = accuracy.confusion, accuracy.adjusted, accuracy.map
    names = [each.name for each in accuracy.classes]
    rows = row_names(names, confusion.counts)
    figures = {
        "design": accuracy.design,
        "indicative": accuracy.is_indicative,
        "overall_accuracy": confusion.overall_accuracy,
        "kappa": confusion.kappa,
        "area_adjusted_accuracy": float(adjusted.overall.value),
        "area_adjusted_accuracy_ci95": float(adjusted.overall.ci95),
        "share_of_map_sampled": adjusted.covered,
        "reference_pixels": confusion.total,
        "reference_pixels_on_nodata": accuracy.n_on_nodata,
        "reference_pixels_unclassified": confusion.unclassified.sum(),
        "unclassified_pixels": summary.pixels[-1],
        "unclassified_ha": None if summary.hectares is None else summary.hectares[-1],
        "matrix_rows": rows,
        "matrix_columns": names,
        "matrix": confusion.counts[: len(rows)].tolist(),
        "classes": _classes(accuracy),
        "notes": list(notes),
    }
    plain_figures = {name: plain(value) for name, value in figures.items()}
    return json.dumps(plain_figures, ensure_ascii=False, allow_nan=False, indent=2) + "\n"


def _classes(accuracy: MapAccuracy) -> list[dict[str, Any]]:
    confusion, adjusted, matches = accuracy.confusion, accuracy.adjusted, accuracy.matches
    hectares = np.nan if accuracy.map.hectares is None else 1.0
    columns: dict[str, Any] = {
        "value": [
            match.label if match.value is None and isinstance(match.label, int) else match.value
            for match in matches
        ],
        "name": [each.name for each in accuracy.classes],
        "reference_name": [match.reference_name for match in matches],
        "reference_pixels": confusion.reference_totals,
        "users_accuracy": confusion.users_accuracy,
        "users_accuracy_ci95": adjusted.users.ci95,
        "producers_accuracy": confusion.producers_accuracy,
        "f1": confusion.f1,
        "area_adjusted_producers_accuracy": adjusted.producers.value,
        "area_adjusted_producers_accuracy_ci95": adjusted.producers.ci95,
        "mapped_pixels": accuracy.map.pixels[:-1],
        "mapped_ha": accuracy.strata[:-1] * hectares,
        "area_ha": adjusted.areas.value * hectares,
        "area_ha_ci95": adjusted.areas.ci95 * hectares,
        "area_share": adjusted.areas.value / accuracy.strata.sum(),
        "area_share_ci95": adjusted.areas.ci95 / accuracy.strata.sum(),
    }
    return [dict(zip(columns, map(plain, row))) for row in zip(*columns.values())]
