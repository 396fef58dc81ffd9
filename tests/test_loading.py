"""Every module loads on this Python, and asks scipy only for what this version of it has.

No QGIS can be installed beside the oldest Python, so stand-ins take the place of QGIS and GDAL.
"""

import importlib
import re
import runpy
import subprocess
import sys
from functools import partial
from pathlib import Path
from types import ModuleType

ROOT = Path(__file__).parent.parent
FILES = [
    ROOT / "plugin.py",
    *(path for top in ("panel", "algorithms", "core") for path in (ROOT / top).rglob("*.py")),
]


class StandIn(type):
    """A class with any attribute. Being a class, it fails in `X | None` where a real one would."""

    def __getattr__(cls, name):
        if name.startswith("__"):
            raise AttributeError(name)
        if cls.__name__ == "KeyboardModifier":  # flags, which `|` does join
            return 1
        return 32200 if name == "QGIS_VERSION_INT" else stand_in(name)


def stand_in(name):
    return StandIn(name, (), {"__init__": lambda *_, **__: None})


def import_everything():
    text = "\n".join(path.read_text("utf-8") for path in FILES)
    named = re.findall(r"^(?:from|import) ((?:qgis|osgeo|processing)[\w.]*)", text, re.M)
    for name in ("qgis", *named):  # `import qgis.utils` binds its parent
        sys.modules[name] = ModuleType(name)
        sys.modules[name].__getattr__ = partial(getattr, stand_in(name))
    runpy.run_path(str(ROOT / "tests" / "conftest.py"))
    for path in FILES:
        parts = path.relative_to(ROOT).with_suffix("").parts
        importlib.import_module(".".join(["hyperpursuit", *parts]).removesuffix(".__init__"))
    print(sum(name.startswith("hyperpursuit.") for name in sys.modules))


def test_every_module_loads():
    done = subprocess.run([sys.executable, __file__], capture_output=True, text=True)
    assert done.stdout.strip() == str(len(FILES)), done.stderr


def test_scipy_has_every_function_that_is_named():
    text = "\n".join(path.read_text("utf-8") for path in FILES)
    named = set(re.findall(r"\blazy_scipy\.(\w+)\.(\w+)", text))
    assert named
    for module, name in named:
        assert hasattr(importlib.import_module(f"scipy.{module}"), name), (module, name)


if __name__ == "__main__":
    import_everything()


def test_a_name_that_is_not_scipys_is_no_attribute():
    """QGIS asks every module of a plugin for this one when it unloads them."""
    lazy_scipy = importlib.import_module("hyperpursuit.core.lazy_scipy")
    assert not hasattr(lazy_scipy, "qCleanupResources")
    assert lazy_scipy.linalg.det([[2.0, 0.0], [0.0, 3.0]]) == 6
