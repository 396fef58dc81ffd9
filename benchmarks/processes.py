"""Running work in a process of its own, to measure it or to keep it out of a measurement."""

from __future__ import annotations

import multiprocessing
import os
import subprocess
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from typing import Any, NamedTuple

from ..scripts.headless import Profile


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    peak_mb: float


def cost_of(command: list[str], profile: Profile, stderr: int | None = None) -> Cost:
    """Run a program to its end. If it fails, so does the benchmark."""
    start = time.perf_counter()
    process = subprocess.Popen(
        command, env=profile.environment, stdout=subprocess.DEVNULL, stderr=stderr
    )
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        sys.exit(f"Failed: {' '.join(command)}")
    seconds = time.perf_counter() - start
    return Cost(seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def apart(work: Callable[..., Any], *arguments: object) -> Any:
    """In a process of its own, since this one's peak memory would be counted to its children."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(work, *arguments).result()
