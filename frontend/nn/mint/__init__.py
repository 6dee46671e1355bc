"""The layers and functions of `mint.nn`, which take PyTorch's arguments and defaults."""
