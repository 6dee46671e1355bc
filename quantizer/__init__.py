"""Turns a float32 graph into one of 8-bit integers, or into one with narrow weights."""
