"""How long jobs talk to whoever started them."""


class Monitor:
    """Receives messages and can stop the job. This base is silent and never stops it."""

    def log(self, message: str) -> None:
        """Pass on a sentence for the user."""

    def check(self) -> None:
        """Raise `Cancelled` if the job should stop. Cheap, and safe from any thread."""


class Quiet(Monitor):
    """Keeps another monitor's power to cancel but drops messages, for refits in folds."""

    def __init__(self, monitor: Monitor) -> None:
        self._monitor = monitor

    def check(self) -> None:
        self._monitor.check()


SILENT = Monitor()
