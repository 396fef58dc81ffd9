"""What was chosen and why, and how to do it all again."""

from __future__ import annotations

from dataclasses import asdict

from ...core.methods import METHODS, method_of
from ..files.raster.bands import band_list
from ..files.results import FinishedRun
from ..files.samples.label_notes import counted
from .drawing.markup import Markup, joined, tag
from .drawing.page import bullets, code, paragraph, section, table
from .spectra import selected_bands

EXTRACTION_OPTIONS = ("preprocess", "n_groups", "index", "extract", "n_features", "covariance")


def method_in_words(run: FinishedRun, classifies: bool) -> str:
    """The steps as sentences that could stand in a paper."""
    model = run.model
    words = {option: method_of(model.options, option).label for option in METHODS}
    sizes = {"preprocess": model.preprocessing.n_outputs, "extract": model.n_features}
    steps = [f"{counted(n, 'feature')} by {words[key]}" for key, n in sizes.items() if words[key]]
    reduced = f"turned into {', then '.join(steps)}" if steps else "used unchanged"
    if selected_bands(model):
        reduced = f"cut down to {model.n_features} by subset selection"
    verb = "were" if model.n_bands > 1 else "was"
    text = f"The {counted(model.n_bands, 'band')} {verb} {reduced}."
    if classifies:
        spatial = f", with {words['spatial']}" if words["spatial"] else ", one at a time"
        averaged = (
            ", averaged with Student's t densities" if model.options.extract == "auto" else ""
        )
        text += f" Pixels were classified by {words['classifier']}{averaged}{spatial}."
    return text


def settings_section(run: FinishedRun, command: str, classifies: bool) -> Markup:
    model = run.model
    asked, used = asdict(run.asked), asdict(model.options)
    used |= {"n_groups": model.preprocessing.n_outputs, "n_features": model.n_features}
    rows = [("BANDS", band_list(band.number for band in run.training.scene.bands), "")]
    for name in used:
        if _applies(name, used) and (classifies or name in EXTRACTION_OPTIONS):
            left_open = asked[name] == "auto" or (name.startswith("n_") and asked[name] == 0)
            chooser = "chosen automatically" if left_open else ""
            if not left_open and asked[name] != used[name]:
                chooser = f"{asked[name]} was asked for"
            rows.append((name.upper(), _described(name, used[name]), chooser))
    reasons = joined([tag("h3", "What was done, and why"), bullets(model.reasons)])
    return section(
        "Method",
        table(["Option", "Value used", "Remark"], rows, text_columns=3),
        reasons if model.reasons else None,
        tag("h3", "To repeat this run"),
        code(command),
        paragraph("The same inputs and seed give the same result."),
    )


def _applies(name: str, used: dict[str, object]) -> bool:
    if name.startswith("echo_"):
        return used["spatial"] == "echo"
    if name == "index":
        return used["preprocess"] == "ppp"
    return name != "n_groups" or used["preprocess"] != "none"


def _described(name: str, value: object) -> str:
    text = f"{value:g}" if isinstance(value, float) else str(value).lower()
    meaning = METHODS[name][text].label if name in METHODS else ""
    return f"{text} ({meaning})" if meaning else text
