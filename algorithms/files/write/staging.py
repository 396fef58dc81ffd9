"""The hidden folders in which outputs are written, and clearing those of runs that were killed."""

from __future__ import annotations

import errno
import os
import shutil
import time
from contextlib import suppress
from datetime import timedelta
from pathlib import Path
from uuid import uuid4

from qgis.PyQt.QtCore import QLockFile

PREFIX, N_DIGITS = ".hyperpursuit-", 12
# Whether a run on another computer is alive cannot be seen. None takes this long.
LONGEST_RUN = timedelta(days=7)


class StagingFolder:
    """A folder inside `parent`, so that publishing is a rename. It is locked while its run lives.

    new : where the outputs are written.
    old : where the files that they replace wait until all are in place.
    """

    def __init__(self, parent: Path) -> None:
        # Not mkdtemp: on Windows, files made in its folders stay private after they are moved out.
        self._path = parent / f"{PREFIX}{uuid4().hex[:N_DIGITS]}"
        self.new, self.old = self._path / "new", self._path / "old"
        self._lock = _lock_of(self._path)
        self._path.mkdir()
        try:
            self.new.mkdir()
            self.old.mkdir()
            if not self._lock.tryLock(0):
                raise OSError(errno.ENOSPC, "the disk is full, or takes no new file")
        except OSError:
            self.remove(published=False)
            raise

    def remove(self, published: bool) -> None:
        """Earlier files that could not even be put back are left for the user to find."""
        self._lock.unlock()
        if published or not _holds_earlier_files(self._path):
            shutil.rmtree(self._path, ignore_errors=True)


def clear_abandoned(parent: Path) -> list[Path]:
    """Remove the staging folders of dead runs. Gives those kept for the earlier files in them."""
    kept = []
    for folder in parent.glob(PREFIX + "[0-9a-f]" * N_DIGITS):
        with suppress(OSError):  # it is another user's, or another run has just removed it
            if folder.is_symlink() or not _is_abandoned(folder):
                continue
            if _holds_earlier_files(folder):
                kept.append(folder / "old")
                os.utime(folder, (0, 0))  # its lock is gone now, so its age must tell
            else:
                shutil.rmtree(folder)
    return kept


def _lock_of(folder: Path) -> QLockFile:
    """Qt takes a lock over once its process is gone."""
    lock = QLockFile(str(folder / "lock"))
    lock.setStaleLockTime(LONGEST_RUN // timedelta(milliseconds=1))
    return lock


def _is_abandoned(folder: Path) -> bool:
    if not (folder / "lock").exists():  # its run may be about to lock it
        return time.time() - folder.stat().st_mtime > LONGEST_RUN.total_seconds()
    lock = _lock_of(folder)
    # On a full disk Qt removes a dead run's lock, and may then fail to write its own.
    is_free = lock.tryLock(0) or not (folder / "lock").exists()
    lock.unlock()
    return is_free


def _holds_earlier_files(folder: Path) -> bool:
    return any(folder.glob("old/*"))
