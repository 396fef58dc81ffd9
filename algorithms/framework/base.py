"""The base of every algorithm: it builds the dialog and help, and runs the job safely."""

from __future__ import annotations

import html
import threading
from collections.abc import Callable
from enum import Enum
from typing import Any, ClassVar

from qgis.core import (
    QgsProcessingAlgorithm,
    QgsProcessingContext,
    QgsProcessingException,
    QgsProcessingFeedback,
    QgsProcessingParameterDefinition,
)
from qgis.PyQt.QtGui import QIcon

from ...core.errors import Cancelled, HyperpursuitError
from .checks import check_values, unknown_names
from .declare import Definition
from .inputs import Inputs, read_inputs
from .job import Job
from .resources import icon_path, load_icon, tr

# QGIS 3.22 can deadlock if two threads open one GeoPackage at the same moment.
_OPENING = threading.Lock()


class Group(Enum):
    """The toolbox's groups. Each has an icon of its name."""

    CLASSIFY = "Classification"
    TRAINING = "Training data"
    FEATURES = "Band reduction"
    ACCURACY = "Accuracy"


class Algorithm(QgsProcessingAlgorithm):
    """A subclass sets the constants and writes `declare` and `execute`."""

    ID: str
    TITLE: str
    GROUP: Group
    TAGS: tuple[str, ...]
    HELP: str  # Plain text, with a blank line between paragraphs.
    # Set by the desktop's part of the plugin, so that headless runs load no widgets.
    make_dialog: ClassVar[Callable[..., Any] | None] = None

    def declare(self) -> list[Definition]:
        """The parameters and results, in the dialog's order."""
        raise NotImplementedError

    def execute(self, job: Job) -> None:
        """Read the inputs, do the work and write the outputs, all through `job`."""
        raise NotImplementedError

    def createInstance(self) -> Algorithm:
        return type(self)()

    def createCustomParametersWidget(self, parent: Any = None) -> Any:
        return Algorithm.make_dialog(self, parent) if Algorithm.make_dialog else None

    def name(self) -> str:
        return self.ID

    def displayName(self) -> str:
        return tr(self.TITLE)

    def groupId(self) -> str:
        return self.GROUP.name.lower()

    def group(self) -> str:
        return tr(self.GROUP.value)

    def tags(self) -> list[str]:
        return [tr(tag) for tag in self.TAGS]

    def icon(self) -> QIcon:
        return load_icon(self.groupId())

    def svgIconPath(self) -> str:
        return icon_path(self.groupId())

    def paragraphs(self) -> list[str]:
        """The help as plain text."""
        return [" ".join(text.split()) for text in tr(self.HELP).split("\n\n")]

    def shortDescription(self) -> str:
        return self.paragraphs()[0]

    def shortHelpString(self) -> str:
        # The dialog makes a paragraph of each line.
        return "\n".join(html.escape(text, quote=False) for text in self.paragraphs())

    def initAlgorithm(self, configuration: dict[str, Any] | None = None) -> None:
        for definition in self.declare():
            if isinstance(definition, QgsProcessingParameterDefinition):
                self.addParameter(definition)
            else:
                self.addOutput(definition)

    def checkParameterValues(
        self, parameters: dict[str, Any], context: QgsProcessingContext
    ) -> tuple[bool, str]:
        try:
            with _OPENING:
                check_values(self, parameters, context)
        except HyperpursuitError as error:
            return False, str(error)
        return True, ""

    def prepareAlgorithm(
        self,
        parameters: dict[str, Any],
        context: QgsProcessingContext,
        feedback: QgsProcessingFeedback | None,
    ) -> bool:
        """Read the input layers in the main thread, leaving any complaint to the run itself."""
        self._prepared: Inputs | str
        try:
            with _OPENING:
                # Models and `QgsProcessingAlgorithm.run` do not call `checkParameterValues`.
                check_values(self, parameters, context)
                self._prepared = read_inputs(self, parameters, context)
        except (HyperpursuitError, OSError) as error:
            self._prepared = _explain(error)
        return True

    def processAlgorithm(
        self,
        parameters: dict[str, Any],
        context: QgsProcessingContext,
        feedback: QgsProcessingFeedback | None,
    ) -> dict[str, Any]:
        inputs = self._prepared
        del self._prepared  # QGIS may keep this object long after the run
        if isinstance(inputs, str):
            raise QgsProcessingException(inputs)
        try:
            job = Job(self, parameters, context, feedback or QgsProcessingFeedback(), inputs)
            for warning in unknown_names(self, parameters):
                job.monitor.warn(warning)
            with job.publishing():
                self.execute(job)
            return job.plain_results()
        except (HyperpursuitError, Cancelled, OSError, MemoryError) as error:
            message = _explain(error)
        # Raised out here, so that it keeps no traceback alive, with its open files and arrays.
        raise QgsProcessingException(message)


def _explain(error: Exception) -> str:
    if isinstance(error, Cancelled):
        return "Cancelled. No output was written."
    if isinstance(error, MemoryError):
        return "Out of memory. Close other programs, or use fewer bands or training pixels."
    if isinstance(error, OSError):
        place = f" ({error.filename})" if error.filename else ""
        return (
            f"{error.strerror or error}{place}. Check the free disk space and the permissions, "
            "and that no other program has the file open. No output was changed."
        )
    return str(error)
