"""State for reinforcement learning."""

from mindcc.frontend.nn.queue import TensorsQueue

__all__ = ["TensorsQueue"]
