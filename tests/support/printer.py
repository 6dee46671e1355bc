"""A graph as text, one value to a line."""

from mindcc.ir.graph import Graph
from mindcc.ir.operator import parameter
from mindcc.ir.value import Value


def format_graph(graph: Graph) -> str:
    names = {value: f"%{at}" for at, value in enumerate(dict.fromkeys([*graph.parameters, *graph.values]))}
    lines = [f"{names[value]}: {value.type} = input {value.attrs['name']!r}" for value in graph.inputs]
    lines += [f"{names[s.before]}: {s.before.type} = state {s.before.attrs['name']!r}" for s in graph.state]
    for value in graph.values:
        if value.op is not parameter:
            lines += _format_value(value, names)
        lines += [f"{symbol} = {names[count]}" for symbol, count in graph.sizes if count is value]
    lines += [f"{names[state.before]} <- {names[state.after]}" for state in graph.state]
    return "\n".join([*lines, f"return {', '.join(names[value] for value in graph.outputs)}"])


def _format_value(value: Value, names: dict[Value, str]) -> list[str]:
    bodies = {name: setting for name, setting in value.attrs.items() if isinstance(setting, Graph)}
    arguments = [names[arg] for arg in value.args]
    arguments += [f"{name}={setting}" for name, setting in value.attrs.items() if name not in bodies]
    if value.data is not None:
        arguments = [str(value.data.item()) if value.data.size == 1 else "..."]
    comment = f"  # {value.origin!r}" if value.origin else ""
    lines = [f"{names[value]}: {value.type} = {value.op.name}({', '.join(arguments)}){comment}"]
    for name, body in bodies.items():
        lines += [f"  {name}:", *(f"    {line}" for line in format_graph(body).split("\n"))]
    return lines
