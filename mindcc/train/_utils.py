"""Where MindSpore's scripts import this one public function from."""

from mindcc._parallel.strategies import get_parameter_redundancy

__all__ = ["get_parameter_redundancy"]
