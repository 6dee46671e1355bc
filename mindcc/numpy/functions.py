"""All functions of `mindcc.numpy`, as the table `N`."""

from mindcc.numpy import arrays, creation, elementwise, ordering, padding, products, reductions  # noqa: F401
from mindcc.numpy.namespace import N

__all__ = ["N"]
