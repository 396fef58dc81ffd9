"""How long jobs talk to whoever started them."""

from collections.abc import Callable

# Is told how much of a step is done, from 0 to 1.
Progress = Callable[[float], None]


class Monitor:
    """Receives messages and can stop the job. This base is silent and never stops it."""

    def log(self, message: str) -> None:
        """Pass on a sentence for the user."""

    def warn(self, message: str) -> None:
        """Pass on a sentence that the user should act on."""
        self.log(message)

    def progress(self, fraction: float) -> None:
        """Say how much of the job is done, from 0 to 1."""

    def check(self) -> None:
        """Raise `Cancelled` if the job should stop. Cheap, and safe from any thread."""


class Quiet(Monitor):
    """Keeps another monitor's power to cancel but drops messages, for refits in folds."""

    def __init__(self, monitor: Monitor) -> None:
        self._monitor = monitor

    def check(self) -> None:
        self._monitor.check()


class Part(Quiet):
    """For a step that takes another monitor's progress from `start` to `end`."""

    def __init__(self, monitor: Monitor, start: float, end: float) -> None:
        super().__init__(monitor)
        self._start, self._end = start, end

    def log(self, message: str) -> None:
        self._monitor.log(message)

    def progress(self, fraction: float) -> None:
        self._monitor.progress(self._start + fraction * (self._end - self._start))


SILENT = Monitor()
