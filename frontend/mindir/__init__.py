"""Reads MindIR, the format in which MindSpore exports models."""
