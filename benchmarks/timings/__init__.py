"""Times every algorithm on small and large inputs: `make benchmark`."""
