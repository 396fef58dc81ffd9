"""The sample that is shown before it is kept: a grown patch, a polygon, or a suggested place."""

from __future__ import annotations

from functools import partial
from typing import NamedTuple

import numpy as np
from qgis.core import QgsCoordinateTransform, QgsGeometry, QgsPointXY, QgsProject
from qgis.PyQt.QtCore import QObject, pyqtSignal

from ...core.assess.suggestions import Suggestion, suggest
from ...core.assess.survey import Allowed
from ...core.errors import HyperpursuitError
from ...core.grid.windows import Window
from ...core.monitor import Monitor
from ..files.samples.label_values import Label
from ..files.samples.outlines import POINT
from .background import Background
from .learning import Fitted
from .live_image import Pixel
from .sample_layer import SampleClass
from .session import Session

# In typical steps between neighbours: see `core.spatial.growing`. At 2, one patch in eight on
# farmland spills into another crop.
TOLERANCE = 1.5
# Places are offered this many at a time, so that the next lot learns from their labels.
BATCH = 10
# No place is offered within this many pixels of one that was skipped.
SKIPPED_REACH = 5


class Proposal(NamedTuple):
    """`geometry` is in the image's CRS. Only a suggested place has a `reason`."""

    pixel: Pixel
    geometry: QgsGeometry
    n_pixels: int
    reason: str = ""
    likely: Label | None = None


class Proposals(QObject):
    """`pending` waits to be kept or dropped. `offered` is sent when it is a new suggestion."""

    changed = pyqtSignal()
    offered = pyqtSignal(object)
    failed = pyqtSignal(str)

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self.tolerance = session, TOLERANCE
        self.pending: Proposal | None = None
        self._seed: Pixel | None = None
        self._queue: list[Proposal] = []
        self._skipped: list[Pixel] = []
        self._rounds = 0
        self._subject: object = None
        self._growing, self._searching = Background(self._fail), Background(self._fail)
        session.changed.connect(self._follow)

    @property
    def searching(self) -> bool:
        return self._session.needs_calibration

    @property
    def busy(self) -> bool:
        return self.searching or self._growing.busy

    def grow_from(self, point: QgsPointXY) -> None:
        """From a point in the image's CRS. In a layer of points, the patch is its one pixel."""
        image = self._session.image
        if image is None or (pixel := image.pixel_at(point)) is None:
            raise HyperpursuitError("That is outside the image.")
        self.drop()
        self._seed = pixel
        self._grow()

    def set_tolerance(self, tolerance: float) -> None:
        self.tolerance = tolerance
        self._grow()

    def keep(self, of_class: SampleClass) -> None:
        """After a suggested place comes the next."""
        pending, samples, image = self.pending, self._session.samples, self._session.image
        if not (pending and samples and image):
            return
        geometry, project = QgsGeometry(pending.geometry), QgsProject.instance()
        geometry.transform(QgsCoordinateTransform(image.grid.crs, samples.layer.crs(), project))
        samples.add_sample(geometry, of_class)
        self.drop()
        if pending.reason:
            self.next()
        else:
            self._queue = []  # the patch may well have settled them

    def drop(self) -> None:
        self._growing.cancel()
        self._searching.cancel()
        self.pending, self._seed, self._session.needs_calibration = None, None, False
        self.changed.emit()

    def next(self) -> None:
        """Go to the next suggested place, skipping the present one."""
        if self.searching:
            return
        if self.pending and self.pending.reason:
            self._skipped.append(self.pending.pixel)
        self.drop()
        if self._queue:
            self._offer()
        else:
            self._session.needs_calibration = True
            self._session.advance()

    def close(self) -> None:
        self._session.changed.disconnect(self._follow)
        self._growing.close()
        self._searching.close()

    def _grow(self) -> None:
        image, samples, seed = self._session.image, self._session.samples, self._seed
        if not (image and samples and seed):
            return
        if samples.kind == POINT:
            self._show(Proposal(seed, image.outline_of(seed, POINT), 1))
        else:
            work = partial(image.patch, seed, self.tolerance)
            self._growing.start(work, lambda found: self._show(Proposal(seed, *found)))

    def _show(self, proposal: Proposal) -> None:
        self.pending = proposal
        self.changed.emit()

    def _follow(self) -> None:
        session = self._session
        if (subject := (session.image, session.samples)) != self._subject:
            self._subject, self._queue, self._skipped = subject, [], []
            self.drop()
        if not self.searching or self._searching.busy:
            return
        if (fitted := session.current) and fitted.calibrated:
            self._rounds += 1
            work = partial(_search, fitted, list(self._skipped), self._rounds)
            self._searching.start(work, partial(self._found, fitted))
        elif not session.busy:
            self._fail(session.problem or "Suggestions need samples of two classes.")

    def _found(self, fitted: Fitted, places: list[Suggestion]) -> None:
        image, samples = self._session.image, self._session.samples
        if not (image and samples):
            return
        named = {each.label: each.name for each in self._session.classes}
        names = [named.get(label, str(label)) for label in fitted.labels]
        for place in places:
            pixel, likely = (place.row, place.column), fitted.labels[place.classes[0]]
            geometry = image.outline_of(pixel, samples.kind)
            self._queue.append(
                Proposal(pixel, geometry, 1, place.reason(names), None if place.unknown else likely)
            )
        self._session.needs_calibration = False
        self._offer()

    def _offer(self) -> None:
        self._show(self._queue.pop(0))
        self.offered.emit(self.pending)

    def _fail(self, message: str) -> None:
        self.drop()
        self.failed.emit(message)


def _search(fitted: Fitted, skipped: list[Pixel], seed: int, monitor: Monitor) -> list[Suggestion]:
    training = fitted.training

    def free(window: Window) -> np.ndarray:
        found = training.labels.paint(window) < 0
        for pixel in skipped:
            near = Window(*pixel, 1, 1).grown(SKIPPED_REACH, training.scene.shape)
            found[near.intersection(window).within(window).slices] = False
        return found

    return suggest(
        fitted.model, training.scene, training.samples, BATCH, Allowed(free), seed, monitor
    )
