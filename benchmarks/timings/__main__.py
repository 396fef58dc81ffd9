"""Run the cases and write their table into the speed page. It needs 35 GB of temporary disk.

With arguments, only cases whose algorithm and name hold all those words run, and are just printed.
BENCHMARK_INPUTS names a folder that keeps the inputs from one run to the next.
"""

from __future__ import annotations

import multiprocessing
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

from ...scripts.headless import Profile
from ..experiments.pages import DOCS, fill, table
from .cases import CASES, Case
from .in_python import time_in_python
from .inputs import MAKERS, make

HEADER = ["Algorithm", "Input", "`qgis_process`, s", "Peak MB", "Python, s", "Cancel within, s"]


def apart(work: Callable[..., Any], *arguments: object) -> Any:
    """In a process of its own, since this one's peak memory would be counted to its children."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(work, *arguments).result()


def resolved(case: Case, folder: Path) -> dict[str, object]:
    """The case's parameters with whole paths, and its inputs made."""
    parameters = dict(case.parameters)
    for name, value in parameters.items():
        if isinstance(value, str) and "." in value:
            parameters[name] = str(folder / value)
            if value in MAKERS and not (folder / value).exists():
                apart(make, folder / value)
                os.sync()
    return parameters


def time_process(profile: Profile, algorithm: str, parameters: dict[str, object]) -> list[float]:
    """Seconds and peak megabytes of a whole `qgis_process`."""
    pairs = [f"{name}={value}" for name, value in parameters.items()]
    command = [profile.program, "run", f"hyperpursuit:{algorithm}", "--", *pairs]
    start = time.perf_counter()
    process = subprocess.Popen(
        command, env=profile.environment, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        sys.exit(f"Failed: {' '.join(command)}")
    return [time.perf_counter() - start, usage.ru_maxrss / 1024]


def main(words: list[str]) -> None:
    rows = []
    with tempfile.TemporaryDirectory() as scratch:
        profile = Profile.with_checkout(Path(scratch))
        os.environ.update(profile.environment)
        folder = Path(os.environ.get("BENCHMARK_INPUTS", scratch))
        for case in CASES:
            if all(word in f"{case.algorithm} {case.name}" for word in words):
                parameters = resolved(case, folder)
                in_python, delay = apart(time_in_python, case.algorithm, parameters)
                seconds, peak = time_process(profile, case.algorithm, parameters)
                figures = [f"{seconds:.1f}", f"{peak:.0f}", f"{in_python:.1f}", f"{delay:.1f}"]
                rows.append([f"`{case.algorithm}`", case.name, *figures])
                print(*rows[-1], sep=" | ", flush=True)
    if not words:
        fill(DOCS / "reference" / "speed.md", {"timings": table(HEADER, rows)})


if __name__ == "__main__":
    main(sys.argv[1:])
