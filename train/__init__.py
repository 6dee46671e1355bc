"""Training: `Model`, callbacks, metrics and checkpoints. Only the names in `__all__` are public."""

__all__: list[str] = []
