"""Makes the checkout importable as `hyperpursuit`, whatever its folder is called."""

import importlib.util
import sys
from pathlib import Path

_spec = importlib.util.spec_from_file_location(
    "hyperpursuit", Path(__file__).parent.parent / "__init__.py"
)
sys.modules["hyperpursuit"] = importlib.util.module_from_spec(_spec)
_spec.loader.exec_module(sys.modules["hyperpursuit"])
