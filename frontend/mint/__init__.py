"""The `mint` interface of MindSpore, which follows PyTorch."""
