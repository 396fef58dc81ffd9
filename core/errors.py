"""The ways in which a run stops early."""


class HyperpursuitError(ValueError):
    """Input that cannot be used. The message names the cause and the next step."""


class NotNumbers(HyperpursuitError, TypeError):
    """An array holds objects that are not numbers."""


class SingularCovariance(HyperpursuitError):
    """A class has too few pixels for COVARIANCE=sample."""


class Cancelled(Exception):
    """The user asked for the run to stop."""
