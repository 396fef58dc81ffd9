"""A model as text: versioned JSON, so that loading one runs no code."""

from __future__ import annotations

import json
import re
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..descriptions import MAX_BANDS, MAX_CLASSES, Band, MapClass
from ..errors import HyperpursuitError
from ..grid.scene import Block
from ..methods import check_methods
from ..model import TILE, Model
from .appearance import Appearance
from .migration import from_format_1
from .plain_data import from_plain, to_plain

FORMAT_NAME = "hyperpursuit-model"
FORMAT_VERSION = 2
ADVICE = "Give a MODEL file that Hyperpursuit wrote, or train again."
# What numpy and the dataclasses raise when the numbers of a model do not fit together.
MISFITS = (ValueError, TypeError, LookupError, ArithmeticError, MemoryError, np.linalg.LinAlgError)


@dataclass(frozen=True)
class SavedModel:
    """A fit, with what is needed to apply it to another raster and to draw the map.

    bands : those that the fit reads, out of the `n_raster_bands` of the training raster.
    reflectance_factor : that raster's in its ENVI header, or 1. The fit takes values that are
        not divided by it. None for a model from format 1.
    brightness : the least and the greatest of typical training pixels.
    appearance : that of the training image. None for a model from format 1.
    """

    n_raster_bands: int
    bands: tuple[Band, ...]
    reflectance_factor: float | None
    brightness: tuple[float, ...]
    appearance: Appearance | None
    classes: tuple[MapClass, ...]
    fit: Model

    @property
    def reads_envi_keys(self) -> bool:
        """False for a model from format 1, which must see a file as version 1.0 saw it."""
        return self.reflectance_factor is not None


def model_text(saved: SavedModel) -> str:
    """The file's content, with one line for each part."""
    parts = {"format": FORMAT_NAME, "version": FORMAT_VERSION, **to_plain(saved)}
    lines = [
        f' "{name}": {json.dumps(part, ensure_ascii=False, allow_nan=False, separators=(",", ":"))}'
        for name, part in parts.items()
    ]
    return "{\n" + ",\n".join(lines) + "\n}\n"


def parse_model(content: bytes, name: str = "The file") -> SavedModel:
    """Load a model file's content, refusing by `name` any that could not be applied."""
    document = _document(content, name)
    version = document.get("version")
    if type(version) is int and version > FORMAT_VERSION:
        raise HyperpursuitError(
            f"{name} is a model of format version {version}, which is newer than the "
            f"version {FORMAT_VERSION} that this plugin reads. Update Hyperpursuit."
        )
    try:
        _require(version in (1, FORMAT_VERSION), "it has no valid format version")
        if version == 1:
            document = from_format_1(document)
        saved = from_plain(SavedModel, document, "model")
        _check_description(saved)
        check_methods(saved.fit.options)
        _try_out(saved.fit, saved.brightness[1])
    except MISFITS as error:
        reason = str(error).partition("\n")[0][:200].rstrip(".")
        raise HyperpursuitError(f"{name} is a damaged model: {reason}. {ADVICE}") from error
    return saved


def _document(content: bytes, name: str) -> dict[str, Any]:
    try:
        document = json.loads(content)
    except (ValueError, RecursionError) as error:
        raise HyperpursuitError(
            f"{name} is not a Hyperpursuit model, or is damaged: it is not JSON. {ADVICE}"
        ) from error
    if not isinstance(document, dict) or document.get("format") != FORMAT_NAME:
        raise HyperpursuitError(f"{name} is not a Hyperpursuit model. {ADVICE}")
    return document


def _check_description(saved: SavedModel) -> None:
    numbers = [band.number for band in saved.bands]
    values = {entry.value for entry in saved.classes}
    _require(
        len(set(numbers)) == len(numbers) == saved.fit.n_bands
        and 1 <= min(numbers) <= max(numbers) <= saved.n_raster_bands <= MAX_BANDS,
        "its bands do not match its fit",
    )
    _require(
        2 <= len(values) == len(saved.classes) == saved.fit.n_classes <= MAX_CLASSES,
        "its classes do not match its fit",
    )
    _require(all(abs(value) < 2**31 - 2 for value in values), "a class value is too large")
    colours = all(re.fullmatch("#[0-9a-fA-F]{6}", entry.colour) for entry in saved.classes)
    _require(colours, "a colour is not of the form #rrggbb")
    _require(len(saved.brightness) == 2, "its brightness is not a range")
    factor, appearance = saved.reflectance_factor, saved.appearance
    _require(factor is None or 1e-30 < factor < 1e30, "its reflectance factor is out of range")
    _require(
        appearance is None or appearance.metric.n_inputs == len(numbers),
        "its appearance does not match its bands",
    )
    _require(0 <= saved.fit.overlap <= TILE, "its spatial step reaches too far")


def _try_out(model: Model, brightness: float) -> None:
    """Apply the fit to a few pixels: that finds misfits whatever parts it is made of."""
    side = 8
    pixels = brightness * np.random.default_rng(0).random((side, side, model.n_bands))
    with np.errstate(all="ignore"):
        reduced = model.reduction.of_block(Block(pixels, np.ones((side, side), bool)))
        features = model.extract(reduced)
        model.predict_proba(pixels[0])
        classes, probabilities, confidence = model.classify(reduced, probabilities=True)
    _require(
        probabilities is not None
        and confidence is not None
        and np.isfinite(confidence).all()
        and probabilities.shape == (side, side, model.n_classes)
        and features.shape == (side, side, model.n_features)
        and classes.max() < model.n_classes
        and bool(np.isfinite(features).all() and np.isfinite(probabilities).all()),
        "its fit gives no usable result",
    )


def _require(condition: bool, problem: str) -> None:
    if not condition:
        raise ValueError(problem)
