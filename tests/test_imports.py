"""Imports run one way, algorithms -> algorithms/files -> core, and reach nothing else."""

import ast
import graphlib
import importlib.util
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
NUMERICAL = ("hyperpursuit.core", "numpy", "scipy")
ALLOWED = {
    "core": NUMERICAL,
    "algorithms/files": (*NUMERICAL, "hyperpursuit.algorithms.files", "osgeo", "qgis"),
    "algorithms": (*NUMERICAL, "hyperpursuit.algorithms", "osgeo", "qgis"),
}


def name_of(path):
    return ".".join(["hyperpursuit", *path.relative_to(ROOT).with_suffix("").parts])


def imports_of(path):
    """Dotted names, each down to what is imported. Parsed as Python 3.9, which QGIS 3.22 has."""
    package = name_of(path).rpartition(".")[0]
    for node in ast.walk(ast.parse(path.read_text("utf-8"), feature_version=(3, 9))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert not (node.module or "").startswith("hyperpursuit"), f"{path}: import relatively"
            module = importlib.util.resolve_name("." * node.level + (node.module or ""), package)
            yield from (f"{module}.{alias.name}" for alias in node.names)


@pytest.mark.parametrize("layer", ALLOWED)
def test_a_layer_imports_only_from_below(layer):
    allowed = tuple(f"{name}." for name in (*ALLOWED[layer], *sys.stdlib_module_names))
    files = list((ROOT / layer).rglob("*.py"))
    assert files
    for path in files:
        assert not [name for name in imports_of(path) if not f"{name}.".startswith(allowed)], path


def test_no_modules_import_each_other():
    graph = {
        name_of(path): {
            part for name in imports_of(path) for part in (name, name.rsplit(".", 1)[0])
        }
        for layer in ALLOWED
        for path in (ROOT / layer).rglob("*.py")
    }
    assert set(graph) <= set(graphlib.TopologicalSorter(graph).static_order())
