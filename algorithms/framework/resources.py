"""What ships beside the code: icons, sample data, example models and translations."""

from pathlib import Path

from qgis.PyQt.QtCore import QCoreApplication
from qgis.PyQt.QtGui import QIcon

ROOT = Path(__file__).parents[2]
TRANSLATION_CONTEXT = "hyperpursuit"


def tr(text: str) -> str:
    """The text in the user's language, if i18n/ has a translation."""
    return QCoreApplication.translate(TRANSLATION_CONTEXT, text)


def icon_path(name: str) -> str:
    return str(ROOT / "icons" / f"{name}.svg")


def load_icon(name: str) -> QIcon:
    return QIcon(icon_path(name))
