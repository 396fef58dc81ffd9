"""The files in format_1/ were written by version 1.0.0, each with an image and its map of that."""

from pathlib import Path

import numpy as np
import pytest

from hyperpursuit.core.reuse.saved import model_text, parse_model


@pytest.mark.parametrize("name", ["smoothed_features", "smoothed_scores", "echo", "subclasses"])
def test_a_format_1_model_gives_its_map_before_and_after_saving_again(name):
    path = Path(__file__).with_name("format_1") / f"{name}.json"
    migrated = parse_model(path.read_bytes())
    assert '"version": 2' in model_text(migrated)
    with np.load(path.with_suffix(".npz")) as released:
        for saved in (migrated, parse_model(model_text(migrated).encode())):
            mapped = saved.fit.apply(released["image"].astype(np.float32), probabilities=True)
            np.testing.assert_array_equal(mapped.classes, released["classes"])
            np.testing.assert_allclose(mapped.probabilities, released["probabilities"], atol=1e-3)
