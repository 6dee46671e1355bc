"""Which weights of a file are not for training. Ours says what was frozen; the rest shows in how a weight is used."""

import re
from collections.abc import Iterator

from mindcc.frontend.mindir.calls import weights_open_to_writes
from mindcc.frontend.mindir.records import Module, Node

_PASS_ON = {"Load", "Depend", "Cast", "Reshape", "TensorMove", "Identity", "StopGradient"}


def frozen_weights(module: Module) -> set[str]:
    """Those that are marked so or written, the statistics of batch norms, and large constants that lie among them."""
    found = {*module.frozen, *weights_open_to_writes(module), *_Sources(module).statistics()}
    if module.producer == "mindcc":
        found |= {name for name in module.weights if re.fullmatch(r"constant_\d+", module.user_name(name))}
    return found & module.weights.keys()


class _Sources:
    def __init__(self, module: Module) -> None:
        self.module = module
        self.origins: dict[str, str] = {}
        self.nodes = {node.name: node for node in module.nodes()}
        for node in self.nodes.values():
            if node.operator in _PASS_ON and node.inputs:
                self.origins[node.name] = self.origin(node.inputs[0])

    def origin(self, name: str) -> str:
        return self.origins.get(name, name)

    def operands(self, name: str, operator: str) -> list[str]:
        """Where those of the node that computes `name` come from, if that is an `operator`."""
        node = self.nodes.get(self.origin(name))
        return list(map(self.origin, node.inputs)) if node and node.operator == operator else []

    def statistics(self) -> Iterator[str]:
        for node in self.nodes.values():
            if node.operator in ("BatchNorm", "BatchNormExt"):
                yield from map(self.origin, node.inputs[3:5])
            elif node.operator == "Sub":
                yield from self.spelled_out(node)

    def spelled_out(self, shift: Node) -> Iterator[str]:
        """The mean and the variance in `beta - mean * (gamma / sqrt(variance + epsilon))`."""
        match [self.operands(name, "Mul") for name in shift.inputs]:
            case [_, [mean, scale]] if mean in self.module.weights:
                for deviation in self.operands(scale, "RealDiv")[1:]:
                    match [self.operands(name, "Add") for name in self.operands(deviation, "Sqrt")]:
                        case [[variance, epsilon]] if epsilon in self.module.constants:
                            yield from (mean, variance)
