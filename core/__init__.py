"""The mathematics of hyperpursuit, in numpy and scipy alone."""
