"""What can be refused without knowing the shapes: broken references, and operators that cannot be compiled."""

from collections import defaultdict

from mindcc import primitives as operators
from mindcc.frontend.mindir.plumbing import ROLES
from mindcc.frontend.mindir.records import Function, Module, Node, quote
from mindcc.ir.errors import Error, ModelError, UnsupportedError

_PYTHON_CALLS = {"PyFunc", "PyExecute", "PyInterpret"}
_NODES_SHOWN = 3


def check_names(module: Module) -> None:
    """Every name must be defined before its use, which also rules out cycles."""
    shared = {*module.constants, *module.weights, *module.functions}
    for function in module.graphs:
        known = set(function.inputs)
        for node in function.nodes:
            for name in node.inputs:
                if name not in known and name not in shared:
                    raise _undefined(module, function, f"The node {quote(node.name)}", name)
            known.add(node.name)
        for name in function.outputs:
            if name not in known and name not in shared:
                raise _undefined(module, function, f"The output of {quote(function.name)}", name)


def check_operators(module: Module) -> None:
    missing: defaultdict[str, list[Node]] = defaultdict(list)
    for node in module.nodes():
        if node.operator not in ROLES and operators.lookup(node.operator) is None:
            missing[node.operator].append(node)
    if not missing:
        return
    listed = "; ".join(f"{quote(operator)} at {_places(nodes)}" for operator, nodes in sorted(missing.items()))
    advice = "Rewrite these parts of the model with other operators, or supply them in C (--operators)."
    if callbacks := [operator for operator, nodes in missing.items() if any(map(_calls_python, nodes))]:
        advice = f"{' and '.join(callbacks)} would call Python code, which is not in the file. {advice}"
    raise UnsupportedError(f"Unsupported operator{'s' * (len(missing) > 1)}: {listed}. {advice}")


def _undefined(module: Module, function: Function, user: str, name: str) -> Error:
    subject = f"{user} uses {quote(name)}"
    if any(node.name == name for node in function.nodes):
        return ModelError(f"{subject} before it is computed: the graph has a cycle, or is out of order.")
    if any(node.name == name for node in module.nodes()) or any(name in other.inputs for other in module.graphs):
        return UnsupportedError(f"{subject} of another graph. Export the model with MindSpore 2.0 or newer.")
    return ModelError(f"{subject}, which is not defined. The file is truncated or damaged.")


def _calls_python(node: Node) -> bool:
    return node.operator in _PYTHON_CALLS or (
        node.operator == "Custom" and str(node.attributes.get("func_type")) == "pyfunc"
    )


def _places(nodes: list[Node]) -> str:
    layers = list(dict.fromkeys(node.layer for node in nodes))
    shown = ", ".join(map(quote, layers[:_NODES_SHOWN]))
    return shown if len(layers) <= _NODES_SHOWN else f"{shown} and {len(layers) - _NODES_SHOWN} more"
