"""A graph as text, for people to read."""

from collections.abc import Iterator

from mindcc.ir.graph import Graph
from mindcc.ir.value import Value


def as_text(graph: Graph) -> str:
    return "".join(f"{line}\n" for line in _lines(graph))


def _lines(graph: Graph) -> Iterator[str]:
    names: dict[Value, str] = {x: f"%{at}" for at, x in enumerate(dict.fromkeys([*graph.parameters, *graph.values]))}
    yield f"graph({', '.join(names[x] for x in graph.parameters)}):"
    for value, name in names.items():
        bodies = [x for x in value.attrs.values() if isinstance(x, Graph)]
        settings = [
            f"{key}={x}" for key, x in value.attrs.items() if not isinstance(x, Graph) and not value.is_constant
        ]
        content = [str(value.data.item())] if value.data is not None and value.size == 1 else []
        call = f"{value.op.name}({', '.join([*(names[x] for x in value.args), *settings, *content])})"
        yield f"  {name}: {value.type} = {call}" + (value.origin and f"  # {value.origin!r}")
        yield from (f"    {line}" for body in bodies for line in _lines(body))
    yield f"  return {', '.join(names[x] for x in graph.results)}"
