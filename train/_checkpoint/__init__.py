"""Checkpoints: the two file formats, saving and loading, and the state that the C interface saves."""
