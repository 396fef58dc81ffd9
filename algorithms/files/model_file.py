"""Reading the model file."""

from __future__ import annotations

from pathlib import Path

from ...core.errors import HyperpursuitError
from ...core.reuse.saved import ADVICE, SavedModel, parse_model

MAX_FILE_BYTES = 2**28


def read_model(path: Path) -> SavedModel:
    if (size := path.stat().st_size) > MAX_FILE_BYTES:
        raise HyperpursuitError(
            f"{path.name} has {size / 2**20:,.0f} MB, and a model file can have at most "
            f"{MAX_FILE_BYTES // 2**20} MB. {ADVICE}"
        )
    return parse_model(path.read_bytes(), path.name)
