"""MindSpore's functional operators, the methods of `Tensor`, and the primitive classes."""
