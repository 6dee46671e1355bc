"""Graph-to-graph passes, which leave only operators that a kernel can compute."""
