"""Putting results into the manual."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
import scipy.special

ROOT = Path(__file__).resolve().parents[2]
DOCS = ROOT / "docs"


def fill(page: Path, blocks: dict[str, str]) -> None:
    """Replace what stands between `<!-- name -->` and `<!-- end -->` with each named block."""
    text = page.read_text(encoding="utf-8")
    for name, block in blocks.items():
        before, _, after = re.split(f"(<!-- {name} -->.*?<!-- end -->)", text, flags=re.DOTALL)
        text = f"{before}<!-- {name} -->\n\n{block}\n\n<!-- end -->{after}"
    page.write_bytes(text.encode())


def save_figure(name: str, svg: str) -> None:
    (DOCS / "figures" / f"{name}.svg").write_bytes(svg.encode())


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join("| " + " | ".join(map(str, line)) + " |" for line in lines)


def mean_and_spread(draws: np.ndarray) -> str:
    return f"{draws.mean():.1f} ± {draws.std(ddof=1):.1f}"


def claims(gains: dict[str, np.ndarray]) -> str:
    """A verdict on each claim, from the gain that it predicts in each draw, by a paired t test."""
    rows = []
    for claim, gain in gains.items():
        margin = scipy.special.stdtrit(len(gain) - 1, 0.975) * gain.std(ddof=1) / len(gain) ** 0.5
        verdict = "**Holds**" if gain.mean() > 0 else "**Does not hold**"
        clear = abs(gain.mean()) > margin
        rows.append([claim, f"{gain.mean():+.1f} ± {margin:.1f}", verdict if clear else "Unclear"])
    return table(["Claim", "Gain in points, with 95% interval", "Here"], rows)
