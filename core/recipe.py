"""One fully stated way of fitting a per-pixel classifier, and the ways that `auto` tries."""

from __future__ import annotations

from dataclasses import dataclass, replace

from .options import Options

# Kernels as (name, width, ridge), the stiffest first. Smoothed features have little noise left,
# so they can be followed more closely.
KERNELS = (("stiff", 32.0, 0.1), ("supple", 4.0, 0.03))
SMOOTHED_KERNELS = (("close-fitting", 32.0, 0.001),)
LANDMARKS = 512


@dataclass(frozen=True)
class Recipe:
    """Options with `extract` settled, and the settings that no option reaches.

    noise : how many times over DA and its classifier count each feature's noise.
    width, ridge, n_landmarks : of the kernel.
    """

    name: str
    options: Options
    noise: float = 0.0
    width: float = 0.0
    ridge: float = 0.0
    n_landmarks: int = LANDMARKS


def recipes(options: Options, smoothed: bool) -> list[Recipe]:
    """The recipes that obey the options, the simplest first."""
    found = []
    for method in _extractions(options):
        settled = replace(options, extract=method)
        shared = replace(settled, covariance="pooled")
        free = options.covariance == "auto" and options.classifier == "ml"
        if method == "kernel":
            found += [
                Recipe(f"a {name} kernel", shared if free else settled, width=width, ridge=ridge)
                for name, width, ridge in (SMOOTHED_KERNELS if smoothed else KERNELS)
            ]
        elif free:
            label = "all features" if method == "none" else method.upper()
            if method == "da":
                found.append(Recipe("DA with a damped common covariance", shared, noise=1.0))
            found.append(Recipe(f"{label} with a common covariance", shared))
            found.append(Recipe(f"{label} with shrunk class covariances", settled))
        else:
            found.append(Recipe("all features" if method == "none" else method.upper(), settled))
    return found


def _extractions(options: Options) -> tuple[str, ...]:
    if options.extract != "auto":
        return (options.extract,)
    if options.classifier == "zero_mean_ml":  # DA would keep only what this classifier ignores
        return ("none",)
    return ("da",) if options.covariance == "sample" else ("da", "kernel")
