"""All functions of `mindcc.numpy`, as the table `N`."""

from mindcc.frontend.numpy import arrays, creation, elementwise, ordering, padding, products, reductions  # noqa: F401
from mindcc.frontend.numpy.namespace import N

__all__ = ["N"]
