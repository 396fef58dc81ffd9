"""The model file: versioned JSON, so that loading one runs no code."""

from __future__ import annotations

import json
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from ...core.errors import HyperpursuitError
from ...core.model import TILE, Model
from ...core.scene import Block
from .bands import MAX_BANDS, Band
from .classes import MAX_CLASSES, MapClass
from .label_values import MAX_VALUE
from .plain_data import from_plain, to_plain

FORMAT_NAME = "hyperpursuit-model"
FORMAT_VERSION = 1
MAX_FILE_BYTES = 2**28
ADVICE = "Give a MODEL file that Hyperpursuit wrote, or train again."
# What numpy and the dataclasses raise when the numbers of a model do not fit together.
MISFITS = (ValueError, TypeError, LookupError, ArithmeticError, MemoryError, np.linalg.LinAlgError)


@dataclass(frozen=True)
class SavedModel:
    """A fit, with what is needed to apply it to another raster and to draw the map.

    bands : those that the fit reads, out of the `n_raster_bands` of the training raster.
    brightness : the least and the greatest of typical training pixels.
    """

    n_raster_bands: int
    bands: tuple[Band, ...]
    brightness: tuple[float, ...]
    classes: tuple[MapClass, ...]
    fit: Model


def model_text(saved: SavedModel) -> str:
    """The file's content, with one line for each part."""
    parts = {"format": FORMAT_NAME, "version": FORMAT_VERSION, **to_plain(saved)}
    lines = [
        f' "{name}": {json.dumps(part, ensure_ascii=False, allow_nan=False, separators=(",", ":"))}'
        for name, part in parts.items()
    ]
    return "{\n" + ",\n".join(lines) + "\n}\n"


def read_model(path: Path) -> SavedModel:
    """Load a model, refusing any file that could not be applied."""
    document = _read_json(path)
    if not isinstance(document, dict) or document.get("format") != FORMAT_NAME:
        raise HyperpursuitError(f"{path.name} is not a Hyperpursuit model. {ADVICE}")
    version = document.get("version")
    if type(version) is int and version > FORMAT_VERSION:
        raise HyperpursuitError(
            f"{path.name} is a model of format version {version}, which is newer than the "
            f"version {FORMAT_VERSION} that this plugin reads. Update Hyperpursuit."
        )
    try:
        _require(version == FORMAT_VERSION, "it has no valid format version")
        saved = from_plain(SavedModel, document, "model")
        _check_description(saved)
        _try_out(saved.fit, saved.brightness[1])
    except MISFITS as error:
        reason = str(error).partition("\n")[0][:200].rstrip(".")
        raise HyperpursuitError(f"The model {path.name} is damaged: {reason}. {ADVICE}") from error
    return saved


def _read_json(path: Path) -> Any:
    try:
        if (size := path.stat().st_size) > MAX_FILE_BYTES:
            raise HyperpursuitError(
                f"{path.name} has {size / 2**20:,.0f} MB, and a model file can have at most "
                f"{MAX_FILE_BYTES // 2**20} MB. {ADVICE}"
            )
        content = path.read_bytes()
    except OSError as error:
        raise HyperpursuitError(f"Cannot read {path}: {error.strerror}. {ADVICE}") from error
    try:
        return json.loads(content)
    except (ValueError, RecursionError) as error:
        raise HyperpursuitError(
            f"{path.name} is not a Hyperpursuit model, or is damaged: it is not JSON. {ADVICE}"
        ) from error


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
    _require(
        all(abs(value) <= MAX_VALUE + MAX_CLASSES for value in values), "a class value is too large"
    )
    colours = all(re.fullmatch("#[0-9a-fA-F]{6}", entry.colour) for entry in saved.classes)
    _require(colours, "a colour is not of the form #rrggbb")
    _require(len(saved.brightness) == 2, "its brightness is not a range")
    _require(0 <= saved.fit.overlap <= TILE, "its spatial step reaches too far")


def _try_out(model: Model, brightness: float) -> None:
    """Apply the fit to a few pixels: that finds misfits whatever parts it is made of."""
    side = 8
    pixels = brightness * np.random.default_rng(0).random((side, side, model.n_bands))
    with np.errstate(all="ignore"):
        reduced = model.reduction.of_block(Block(pixels, np.ones((side, side), bool)))
        features = model.extract(reduced)
        classes, probabilities = model.classify(reduced, probabilities=True)
    _require(
        probabilities is not None
        and probabilities.shape == (side, side, model.n_classes)
        and features.shape == (side, side, model.n_features)
        and classes.max() < model.n_classes
        and bool(np.isfinite(features).all() and np.isfinite(probabilities).all()),
        "its fit gives no usable result",
    )


def _require(condition: bool, problem: str) -> None:
    if not condition:
        raise ValueError(problem)
