"""Prints an image and the digit that was read in it: python show_answer.py IMAGE.npy PROBABILITIES.npy"""

import sys

import numpy as np

image, probabilities = (np.load(path).squeeze() for path in sys.argv[1:])
for row in (image[::2] + image[1::2]).clip(0, 2) / 2:
    print("".join(" .+#"[round(3 * ink)] for ink in row).rstrip())
print(f"This is a {probabilities.argmax()}, with probability {probabilities.max():.4f}.")
