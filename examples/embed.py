"""Calls a model from Python."""

from pathlib import Path

import numpy as np

import mindcc

model = mindcc.compile(Path(__file__).with_name("digits.mindir"))

image = np.zeros((1, 1, 28, 28), np.float32)
image[0, 0, 5:8, 9:19] = 1
for row in range(7, 23):
    image[0, 0, row, 19 - row // 3 : 22 - row // 3] = 1

print("digit", model(image).argmax())
