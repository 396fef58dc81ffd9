"""Imports run down the folders, and reach nothing but numpy, scipy, GDAL and QGIS."""

import ast
import graphlib
import importlib.util
import sys
from collections import Counter
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
# Highest first. A name without a slash at its end is a module.
LAYERS = [
    ["panel/"],
    ["algorithms/"],
    ["algorithms/framework/"],
    ["algorithms/report/"],
    ["algorithms/report/drawing/"],
    ["algorithms/files/"],
    ["algorithms/files/products/"],
    ["algorithms/files/write/"],
    ["algorithms/files/maps/"],
    ["algorithms/files/samples/"],
    ["algorithms/files/raster/"],
    [f"algorithms/files/{name}" for name in ("colours", "gdal_calls", "memory", "workers")],
    ["core/"],
    ["core/reuse/"],
    ["core/fit/"],
    ["core/assess/"],
    ["core/model", "core/methods"],
    ["core/reduce/"],
    ["core/classify/"],
    ["core/spatial/"],
    ["core/numerics/"],
    ["core/grid/"],
    [
        f"core/{name}"
        for name in (
            "options",
            "samples",
            "folds",
            "descriptions",
            "monitor",
            "errors",
            "lazy_scipy",
        )
    ],
]
DEPTHS = {
    "hyperpursuit." + name.rstrip("/").replace("/", "."): depth
    for depth, names in enumerate(LAYERS)
    for name in names
}
FILES = [path for top in ("panel", "algorithms", "core") for path in (ROOT / top).rglob("*.py")]
MOST_MODULES = 22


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


def depth_of(name):
    return DEPTHS[max((layer for layer in DEPTHS if f"{name}.".startswith(f"{layer}.")), key=len)]


@pytest.mark.parametrize("path", FILES, ids=name_of)
def test_a_module_imports_only_from_its_own_layer_and_below(path):
    own = name_of(path)
    libraries = {"numpy", *sys.stdlib_module_names}  # scipy comes through `lazy_scipy`
    if not own.startswith("hyperpursuit.core."):
        libraries |= {"osgeo", "qgis"}
    if own.startswith("hyperpursuit.panel."):
        libraries |= {"processing"}
    for name in imports_of(path):
        if name.startswith("hyperpursuit."):
            assert depth_of(name) >= depth_of(own), name
        else:
            assert name.partition(".")[0] in libraries, name


def test_no_modules_import_each_other():
    graph = {
        name_of(path): {
            part for name in imports_of(path) for part in (name, name.rsplit(".", 1)[0])
        }
        for path in FILES
    }
    assert set(graph) <= set(graphlib.TopologicalSorter(graph).static_order())


def test_every_folder_is_small_and_says_what_it_holds():
    for folder, count in Counter(path.parent for path in FILES).items():
        assert count <= MOST_MODULES, folder
        assert (
            "import" in ast.get_docstring(ast.parse((folder / "__init__.py").read_text())).lower()
        )


def test_pip_is_told_of_every_folder_of_core():
    settings = (ROOT / "pyproject.toml").read_text("utf-8")
    for path in (ROOT / "core").rglob("__init__.py"):
        assert f'"{name_of(path).removesuffix(".__init__")}"' in settings
