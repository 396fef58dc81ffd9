"""Bringing the content of an older model file up to the present format."""

from __future__ import annotations

from typing import Any

from ..spatial.views import SMOOTHED, SPECTRUM

# Every strength of smoothing had this edge in format 1.
FORMAT_1_EDGE = 3.0


def from_format_1(document: dict[str, Any]) -> dict[str, Any]:
    """One classifier becomes the only member. Its map and confidence differ only by rounding.

    It has no density, so its smoothing is anchored by its own scores, and its threshold stays in
    its decision's cuts. It knows nothing of its training image, or of ENVI's reflectance factor.
    Raises LookupError or TypeError if a part is missing.
    """
    fit, view = dict(document["fit"]), SPECTRUM
    if smoothing := fit["smoothing"]:
        added = {"edge": FORMAT_1_EDGE, "returns": False}
        strengths = {key: {**smoothing[key], **added} for key in ("features", "scores")}
        fit["smoothing"] = {**smoothing, **strengths}
        view = SMOOTHED if smoothing["features"]["passes"] else SPECTRUM
    steps = {key: fit.pop(key) for key in ("extraction", "decision")}
    fit["members"] = [{"view": view, "weight": 1.0, **steps}]
    fit |= {"tails": None, "densities": [], "novelty": None, "pixel_sharpness": fit["sharpness"]}
    return {**document, "reflectance_factor": None, "appearance": None, "fit": fit}
