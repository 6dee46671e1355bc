"""Wraps a program in its C interface, and writes it out as a self-contained project."""
