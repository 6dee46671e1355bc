"""The layers of `nn`."""
