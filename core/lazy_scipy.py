"""scipy's submodules, each imported on first use: `lazy_scipy.linalg.solve(...)`.

Importing them all would slow every start of QGIS, and before version 1.9 a bare `import scipy`
gives none of them.
"""

import importlib
import importlib.util
from typing import Any


def __getattr__(name: str) -> Any:
    # Tools probe modules for names of their own, as QGIS does when it unloads a plugin.
    if name.startswith("_") or importlib.util.find_spec(f"scipy.{name}") is None:
        raise AttributeError(name)
    return importlib.import_module(f"scipy.{name}")
