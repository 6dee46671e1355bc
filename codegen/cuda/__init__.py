"""The CUDA back end: its choice of kernels, their plans, and what its project has beyond the CPU's."""
