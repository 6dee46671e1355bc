"""Where MindSpore's scripts import this one public function from."""

from mindcc.train._parallel.strategies import get_parameter_redundancy

__all__ = ["get_parameter_redundancy"]
