"""The pieces of `make experiments` on which its verdicts rest."""

import numpy as np
import pytest
from scipy.stats import norm

from hyperpursuit.benchmarks.experiments import synthetic
from hyperpursuit.benchmarks.experiments.pages import claims, fill
from hyperpursuit.benchmarks.experiments.pines_1998 import EIGHT, FOUR
from hyperpursuit.benchmarks.experiments.splits import Split


@pytest.mark.parametrize(("counts", "total"), [(EIGHT, 1790), (FOUR, 179)])
def test_splits_have_the_papers_sizes_and_share_no_pixel(counts, total):
    split = Split.draw(counts, 0)
    assert np.count_nonzero(split.train) == total
    assert not split.test[split.train > 0].any()
    assert set(np.unique(split.test)) == {0, *counts}


def test_echo_gains_on_eight_classes():
    split = Split.draw(EIGHT, 0).reduced(preprocess="average", n_groups=22, extract="da")
    assert split.accuracy(spatial="echo") > split.accuracy() + 2


def test_minimum_distance_reaches_its_closed_form():
    direction = synthetic.MEAN / np.linalg.norm(synthetic.MEAN)
    deviations = np.sqrt([1, direction**2 @ synthetic.WIDE])
    expected = 100 * norm.cdf(np.linalg.norm(synthetic.MEAN) / 2 / deviations).mean()
    assert synthetic.accuracies(synthetic.WIDE)[2, -1].mean() == pytest.approx(expected, abs=0.7)


def test_verdicts_follow_the_interval_and_replace_the_last_ones(tmp_path):
    page, gains = tmp_path / "page.md", np.arange(5.0)
    page.write_text("Before <!-- a -->stale<!-- end --> after")
    fill(page, {"a": claims({"up": gains, "down": -gains, "level": gains - 0.1})})
    assert page.read_text(encoding="utf-8").splitlines()[4:] == [
        "| up | +2.0 ± 2.0 | **Holds** |",
        "| down | -2.0 ± 2.0 | **Does not hold** |",
        "| level | +1.9 ± 2.0 | Unclear |",
        "",
        "<!-- end --> after",
    ]
