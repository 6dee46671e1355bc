"""The two file formats of checkpoints."""
