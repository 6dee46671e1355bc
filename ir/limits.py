"""Bounds on what a model may ask for. They lie well above real models, and are checked before allocating."""

MAX_RANK = 16
MAX_NODES = 1_000_000
MAX_NESTING = 32
MAX_TENSOR_BYTES = 1 << 34
