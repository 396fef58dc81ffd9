"""Work off the main thread, of which only the newest counts."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, TypeVar

from qgis.PyQt.QtCore import QObject, Qt, pyqtSignal

from ...core.errors import Cancelled, HyperpursuitError
from ...core.monitor import Monitor
from ...core.numerics.blas import one_blas_thread

Result = TypeVar("Result")


class _Ticket(Monitor):
    cancelled = False

    def check(self) -> None:
        if self.cancelled:
            raise Cancelled


class Background(QObject):
    """One thread. Each task cancels the one before, whose result is then never delivered.

    These are not QGIS's tasks, which would flash in the status bar at every click, and have QGIS
    ask about them on closing.
    """

    _ended = pyqtSignal(object, object, object)
    _yielded = pyqtSignal(object, object, object)

    def __init__(self, failed: Callable[[str], None]) -> None:
        super().__init__()
        self._failed, self._pool = failed, ThreadPoolExecutor(1)
        self._ticket: _Ticket | None = None
        self._ended.connect(self._deliver, Qt.ConnectionType.QueuedConnection)
        self._yielded.connect(self._relay, Qt.ConnectionType.QueuedConnection)

    @property
    def busy(self) -> bool:
        return self._ticket is not None

    def start(self, work: Callable[[Monitor], Result], done: Callable[[Result], None]) -> None:
        """`done`, or else `failed` with a message, is called in the main thread."""
        self.cancel()
        self._ticket = ticket = _Ticket()

        def run() -> Result:
            ticket.check()
            with one_blas_thread():
                return work(ticket)

        self._pool.submit(run).add_done_callback(lambda task: self._ended.emit(ticket, task, done))

    def stream(
        self,
        work: Callable[[Monitor], Iterable[Result]],
        each: Callable[[Result], None],
        done: Callable[[], None],
    ) -> None:
        """As `start`, for work that has several results."""

        def pass_on(ticket: Monitor) -> None:
            for result in work(ticket):
                self._yielded.emit(ticket, result, each)

        self.start(pass_on, lambda _: done())

    def cancel(self) -> None:
        if self._ticket:
            self._ticket.cancelled, self._ticket = True, None

    def close(self) -> None:
        """Wait for the thread, which must not outlive the plugin or QGIS."""
        self.cancel()
        self._pool.shutdown()

    def _relay(self, ticket: _Ticket, result: Any, each: Callable[[Any], None]) -> None:
        if ticket is self._ticket:
            each(result)

    def _deliver(self, ticket: _Ticket, task: Future[Any], done: Callable[[Any], None]) -> None:
        if ticket is not self._ticket:
            return
        self._ticket = None
        try:
            result = task.result()
        except (HyperpursuitError, OSError) as error:
            self._failed(str(error))
        except MemoryError:
            self._failed("Out of memory. Zoom in, or close other programs.")
        else:
            done(result)
