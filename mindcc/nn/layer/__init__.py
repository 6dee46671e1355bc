"""Layers, losses and initializers."""
