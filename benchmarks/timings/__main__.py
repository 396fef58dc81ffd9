"""Run the cases and write their table into the speed page. It needs 35 GB of temporary disk.

With arguments, only cases whose algorithm and name hold all those words run, and are just printed.
BENCHMARK_INPUTS names a folder that keeps the inputs from one run to the next.
"""

from __future__ import annotations

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from ...scripts.headless import Profile
from ..experiments.pages import DOCS, fill, table
from ..processes import Cost, apart, cost_of
from .cases import CASES, Case
from .in_python import time_in_python
from .inputs import MAKERS, make

HEADER = ["Algorithm", "Input", "`qgis_process`, s", "Peak MB", "Python, s", "Cancel within, s"]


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


def time_process(profile: Profile, algorithm: str, parameters: dict[str, object]) -> Cost:
    """The cost of a whole `qgis_process`: the shorter time of two runs, and the higher peak."""
    pairs = [f"{name}={value}" for name, value in parameters.items()]
    command = [profile.program, "run", f"hyperpursuit:{algorithm}", "--", *pairs]
    costs = [cost_of(command, profile, stderr=subprocess.DEVNULL) for _ in range(2)]
    return min(costs)._replace(peak_mb=max(cost.peak_mb for cost in costs))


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
                seconds, _, peak = time_process(profile, case.algorithm, parameters)
                figures = [f"{seconds:.1f}", f"{peak:.0f}", f"{in_python:.1f}", f"{delay:.1f}"]
                rows.append([f"`{case.algorithm}`", case.name, *figures])
                print(*rows[-1], sep=" | ", flush=True)
    if not words:
        fill(DOCS / "reference" / "speed.md", {"timings": table(HEADER, rows)})


if __name__ == "__main__":
    main(sys.argv[1:])
