from collections import Counter

import pytest
from qgis.core import QgsFeatureRequest

from builders import SAMPLE, box, memory_layer, read_rows


@pytest.fixture
def split(run, tmp_path):
    def sides(layer, field="class", **options):
        outputs = {"TRAINING": tmp_path / "a.gpkg", "VALIDATION": tmp_path / "b.gpkg"}
        results = run("split", INPUT=layer, CLASS_FIELD=field, **outputs, **options)
        return read_rows(results["TRAINING"]), read_rows(results["VALIDATION"])

    return sides


def plots(count=20):
    return [(box(n, 0), ("Corn", " corn", "Soy", "SOY")[n % 4], n, n // 2) for n in range(count)]


def layer_of(rows):
    return memory_layer(rows, {"class": str, "n": int, "farm": int})


def numbers(rows):
    return {row["n"] for row in rows}


def test_indian_pines_has_each_class_on_both_sides_where_it_can(split, run):
    training, validation = split(SAMPLE / "fields.gpkg", "class_name")
    counts = Counter(row["class_name"] for row in read_rows(SAMPLE / "fields.gpkg"))
    assert Counter(row["class_name"] for row in training + validation) == counts
    assert {row["class_name"] for row in training} == set(counts)
    assert {row["class_name"] for row in validation} == {c for c in counts if counts[c] > 1}
    assert "Class Oats: 1 for training, 0 for validation" in run.log


def test_spellings_are_one_class_and_the_share_is_kept(split):
    _, validation = split(layer_of(plots()), PERCENT=50)
    assert Counter(row["class"].strip().lower() for row in validation) == {"corn": 5, "soy": 5}


def test_the_seed_decides_and_the_order_of_features_does_not(split):
    held = numbers(split(layer_of(plots()))[1])
    assert numbers(split(layer_of(plots()[::-1]))[1]) == held
    assert numbers(split(layer_of(plots()), SEED=1)[1]) != held


def test_groups_and_duplicates_stay_together(split):
    training, validation = split(layer_of(plots()), GROUP_FIELD="farm")
    assert not {row["farm"] for row in training} & {row["farm"] for row in validation}
    training, validation = split(layer_of(plots() * 2))
    assert not numbers(training) & numbers(validation)


def test_odd_geometries_pass_and_empty_labels_are_counted(split, run):
    run.context.setInvalidGeometryCheck(
        QgsFeatureRequest.InvalidGeometryCheck.GeometryAbortOnInvalid
    )
    odd = [("POLYGON((0 0, 1 1, 1 0, 0 1, 0 0))", "Soy", 20, 0), (None, "Soy", 21, 0)]
    training, validation = split(layer_of([*plots(), *odd, (box(30, 0), None, 22, 0)]))
    assert numbers(training + validation) == set(range(22))
    assert "no class: 1" in run.log


def test_an_empty_layer_is_refused(refused):
    outputs = {"TRAINING": "memory:", "VALIDATION": "memory:"}
    assert "empty" in refused("split", INPUT=layer_of([]), CLASS_FIELD="class", **outputs)
