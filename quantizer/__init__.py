"""Turns a float32 graph into one of 8-bit integers, or into one with narrow weights.

It says so with the composites of `ir/ops/quantization.py`, as the ONNX reader does. It tries each layer and stored
tensor on the calibration data (`trials`), and leaves in float32 what does `harm`. `ir/formulas/finiteness.py` checks
what could bring NaN or infinity to a `quantize`.
"""
