"""The method options, as the user sets them and as a fitted model records them."""

from dataclasses import dataclass

from .errors import HyperpursuitError

# Both ends are allowed.
RANGES = {
    "n_groups": (0, 2000),
    "n_features": (0, 2000),
    "threshold": (0, 99),
    "seed": (0, 2**31 - 1),
    "echo_cell_size": (2, 6),
    "echo_homogeneity": (0, 99),
    "echo_annexation": (0, 100),
}


@dataclass(frozen=True)
class Options:
    """One field for each method parameter of the algorithms, in lower case.

    `threshold` and `echo_homogeneity` are percentages. A count of 0 means "from the data".
    The words that an option takes are in `methods.METHODS`.
    """

    preprocess: str = "auto"
    n_groups: int = 0
    index: str = "minimum"
    extract: str = "auto"
    n_features: int = 0
    classifier: str = "ml"
    covariance: str = "auto"
    priors: str = "auto"
    threshold: float = 0.0
    spatial: str = "auto"
    subclasses: bool = False
    enhance: bool = False
    seed: int = 0
    echo_cell_size: int = 2
    echo_homogeneity: float = 2.0
    echo_annexation: float = 2.0

    def __post_init__(self) -> None:
        for name, (low, high) in RANGES.items():
            if not low <= (number := getattr(self, name)) <= high:
                raise HyperpursuitError(
                    f"{name.upper()} is {number}; give a number from {low} to {high}."
                )

    @property
    def leaves_a_choice(self) -> bool:
        """Whether the user has left any of the classifier to `auto`."""
        return "auto" in (self.extract, self.covariance, self.priors, self.spatial)
