"""Ways in: each turns a model into a graph."""
