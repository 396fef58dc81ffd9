"""The hidden folders of killed runs are cleared, and nothing else is."""

import os
import subprocess
import sys

from hyperpursuit.algorithms.files.write.staging import StagingFolder, clear_abandoned

KILLED_RUNS = """
import os, pathlib, sys
from hyperpursuit.algorithms.files.write.staging import StagingFolder
writing, publishing = (StagingFolder(pathlib.Path(sys.argv[1])) for _ in range(2))
(writing.new / "half.tif").write_text("half")
(publishing.old / "earlier.tif").write_text("earlier")
os._exit(0)
"""


def test_a_run_clears_up_after_dead_runs_but_keeps_earlier_files(run, tiny, tmp_path):
    subprocess.run([sys.executable, "-c", KILLED_RUNS, tmp_path], check=True)
    living = StagingFolder(tmp_path)
    for _ in range(2):
        run("classify", **tiny.quick, OUTPUT=tmp_path / "map.tif")
        [earlier] = tmp_path.rglob("earlier.tif")
        assert set(tmp_path.glob(".hyperpursuit-*")) == {living.new.parent, earlier.parent.parent}
        assert str(earlier.parent) in run.log


def test_a_folder_without_a_lock_goes_only_when_it_is_old_and_ours(tmp_path):
    young, old, other = (tmp_path / f".hyperpursuit-{end}" for end in ("a" * 12, "b" * 12, "notes"))
    for folder in (young, old, other):
        folder.mkdir()
    for folder in (old, other):
        os.utime(folder, (0, 0))
    assert clear_abandoned(tmp_path) == []
    assert set(tmp_path.iterdir()) == {young, other}
