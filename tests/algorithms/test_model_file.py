"""Saved models: matching them to other rasters, and refusing damaged ones."""

from __future__ import annotations

import json
import random
from dataclasses import dataclass

import numpy as np
import pytest

from hyperpursuit.algorithms.files import model_file
from hyperpursuit.algorithms.files.model_file import read_model
from hyperpursuit.core.errors import HyperpursuitError
from hyperpursuit.core.reuse.plain_data import from_plain, to_plain
from hyperpursuit.core.reuse.saved import model_text

from builders import read_raster
from raster_tools import FORMAT_1, edit_bands, set_wavelengths

EVERY_STEP = {"EXTRACT": "kernel", "SPATIAL": "smooth", "PREPROCESS": "ppp", "N_GROUPS": 3}
WAVELENGTHS = np.array([450, 550, 650, 850, 1600, 2200])


def test_a_model_of_format_1_still_maps(run, tiny, twin):
    results = run("predict", **twin(tiny.pixels), MODEL=FORMAT_1)
    assert (read_raster(results["OUTPUT"]) == tiny.truth).mean() > 0.99


def test_a_model_survives_saving_exactly(trained):
    path = trained(**EVERY_STEP)
    assert model_text(read_model(path)) == path.read_text(encoding="utf-8")


@dataclass(frozen=True)
class Leaf:
    values: np.ndarray


@dataclass(frozen=True)
class Tree:
    branches: tuple[Tree, ...]
    tip: Leaf | Tree | None
    weight: float | None


@pytest.mark.parametrize("dtype", ["bool", "int64", "float32", "float64"])
@pytest.mark.parametrize("shape", [(), (0, 3), (2, 3)])
def test_trees_of_dataclasses_go_through_json(dtype, shape):
    values = np.array(np.random.default_rng(0).normal(0, 9, shape), dtype)
    tree = Tree((Tree((), None, np.float32(0.1)),), Tree((), Leaf(values), 2), None)
    back = from_plain(Tree, json.loads(json.dumps(to_plain(tree))), "tree")
    assert (back.branches, back.weight) == (tree.branches, None)
    np.testing.assert_array_equal(back.tip.tip.values, values, strict=True)


def test_bands_are_matched_by_wavelength(run, trained, tiny, twin):
    model = trained(INPUT=set_wavelengths(tiny.scene, WAVELENGTHS))
    order = [5, 3, 0, 4, 1, 2]
    pixels = np.dstack([tiny.pixels[..., :1] // 2, tiny.pixels[..., order]])
    results = run(
        "predict", **twin(pixels, np.r_[1000, WAVELENGTHS[order] + 2] / 1000), MODEL=model
    )
    assert (read_raster(results["OUTPUT"]) == tiny.truth).all()


@pytest.mark.parametrize("kept", [[0, 1, 2, 3, 4, 5], [1, 2, 4]])
def test_bands_are_matched_by_position(run, trained, tiny, twin, kept):
    results = run("predict", **twin(tiny.pixels[..., kept]), MODEL=trained(BANDS="2-3,5"))
    assert (read_raster(results["OUTPUT"]) == tiny.truth).all()
    assert "by position" in run.log


@pytest.mark.parametrize(
    ("count", "wavelengths"), [(5, None), (5, WAVELENGTHS), (6, WAVELENGTHS + 60)]
)
def test_a_mismatch_states_both_counts_first(refused, trained, tiny, twin, count, wavelengths):
    model = trained(INPUT=set_wavelengths(tiny.scene, WAVELENGTHS))
    message = refused("predict", **twin(tiny.pixels[..., :count], wavelengths), MODEL=model)
    assert f"The model was trained on a raster of 6 bands, and twin.tif has {count}." in message


def test_scale_and_offset_are_honoured_between_rasters(run, trained, tiny, twin):
    edit_bands(tiny.scene, lambda band: (band.SetScale(0.0001), band.SetOffset(-0.1)))
    results = run("predict", **twin((tiny.pixels / 10_000 - 0.1).astype("f4")), MODEL=trained())
    assert (read_raster(results["OUTPUT"]) == tiny.truth).all()


def test_a_scene_that_is_mostly_unlike_the_samples_is_still_mapped(run, trained, tiny, twin):
    land_round_a_lake = np.vstack([tiny.pixels, np.tile(tiny.pixels * 20.0, (12, 1, 1))])
    results = run("predict", **twin(land_round_a_lake), MODEL=trained())
    assert (read_raster(results["OUTPUT"])[:24] == tiny.truth).all()


def test_a_needed_band_that_is_empty_is_named(refused, trained, tiny, twin):
    pixels = tiny.pixels.astype("f4")
    pixels[..., 1] = np.nan
    assert "band 2 costs every pixel" in refused("predict", **twin(pixels), MODEL=trained())


@pytest.mark.parametrize(
    ("damage", "expected"),
    [
        (lambda text: "", "not a Hyperpursuit model"),
        (lambda text: "[" * 100_000, "not a Hyperpursuit model"),
        (lambda text: '{"type": "FeatureCollection"}', "not a Hyperpursuit model"),
        (lambda text: text[: len(text) // 2], "damaged"),
        (lambda text: text.replace('"version": 1', '"version": 3'), "newer"),
        (lambda text: text.replace('"value":2', '"value":1'), "classes do not match"),
        (lambda text: text.replace('"colour":"#', '"colour":"<'), "colour"),
    ],
)
def test_bad_files_are_refused_by_name(refused, tiny, twin, tmp_path, damage, expected):
    path = tmp_path / "bad.json"
    path.write_text(damage(FORMAT_1.read_text(encoding="utf-8")), encoding="utf-8")
    message = refused("predict", **twin(tiny.pixels), MODEL=path)
    assert "bad.json" in message and expected in message


def test_a_huge_file_is_refused_unread(monkeypatch):
    monkeypatch.setattr(model_file, "MAX_FILE_BYTES", 100)
    with pytest.raises(HyperpursuitError, match="at most"):
        read_model(FORMAT_1)


def slots(node):
    """Every (container, key) of a document, with only the first of an array's values."""
    keys = list(node) if isinstance(node, dict) else range(min(len(node), 2))
    for key in keys:
        yield node, key
        if isinstance(node[key], (dict, list)):
            yield from slots(node[key])


@pytest.mark.parametrize("options", [EVERY_STEP, {"SPATIAL": "echo", "THRESHOLD": 2}])
def test_any_damage_loads_or_gets_our_error(trained, tiny, tmp_path, options):
    text, path = trained(**options).read_text(encoding="utf-8"), tmp_path / "fuzzed.json"
    junk = [
        None,
        True,
        -1,
        0,
        3,
        10**9,
        10**400,
        1e308,
        -0.5,
        float("nan"),
        "x",
        "\ud800",
        [],
        [[]],
        {},
    ]
    chance, refusals = random.Random(0), 0
    for _ in range(400):
        document = json.loads(text)
        container, key = chance.choice(list(slots(document)))
        if chance.random() < 0.15:
            del container[key]
        else:
            container[key] = chance.choice(junk)
        path.write_text(json.dumps(document))
        try:
            saved = read_model(path)
        except HyperpursuitError as error:
            refusals += "fuzzed.json" in str(error)
        else:
            with np.errstate(all="ignore"):
                assert saved.fit.apply(tiny.pixels).classes.max() < len(saved.classes)
    assert refusals > 250
