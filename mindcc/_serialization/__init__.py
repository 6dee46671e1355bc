"""Saving and loading: parameters, the state of a training run, and the pieces that ranks hold of them."""
