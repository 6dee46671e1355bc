"""Runs the C compiler, caches its output and loads it."""
