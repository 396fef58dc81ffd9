"""scipy's submodules, each imported on first use: `lazy_scipy.linalg.solve(...)`.

Importing them all would slow every start of QGIS, and before version 1.9 a bare `import scipy`
gives none of them.
"""

import importlib
from typing import Any


def __getattr__(name: str) -> Any:
    if name.startswith("_"):  # tools probe modules for such names as __wrapped__
        raise AttributeError(name)
    return importlib.import_module(f"scipy.{name}")
