"""Building with nvcc, and calling a model on a GPU."""
