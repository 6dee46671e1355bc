"""Formulas over `ir.ops` that several front ends need. They make no node of their own, and follow no one's spelling.

Images are channels-first: [batch, channels, *image]. A formula of several steps computes in the type of its
arguments, so a caller widens half floats first and rounds the result once.
"""
