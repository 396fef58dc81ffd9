"""Timing a case inside a running QGIS, as a script or the Python console would call it."""

from __future__ import annotations

import sys
import time
from functools import cache

from qgis.core import QgsApplication, QgsProcessingContext, QgsProcessingFeedback
from qgis.PyQt import sip

from ...algorithms.provider import Provider


class Watched(QgsProcessingFeedback):
    """Notes when the run asks about Cancel. The longest silence is Cancel's worst delay."""

    def __init__(self) -> None:
        super().__init__(False)
        self.times = [time.perf_counter()]

    def isCanceled(self) -> bool:
        self.times.append(time.perf_counter())
        return False


@cache
def _start() -> Provider:
    application = QgsApplication([], False)
    application.initQgis()
    sip.transferto(application, None)
    provider = Provider()
    provider.register()
    return provider


def time_in_python(algorithm: str, parameters: dict[str, object]) -> tuple[float, float]:
    """Seconds for the run, and the longest that it would have taken to notice Cancel."""
    found = _start().algorithm(algorithm).create()
    feedback = Watched()
    if not found.run(parameters, QgsProcessingContext(), feedback)[1]:
        sys.exit(f"{algorithm} failed: {feedback.textLog()}")
    times = [*feedback.times, time.perf_counter()]
    return times[-1] - times[0], max(b - a for a, b in zip(times, times[1:]))
