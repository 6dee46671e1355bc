"""MindSpore's primitive classes, by family."""
