"""The call graph. MindIR has no loops or joins: both are tail calls, so functions are the blocks of a flow graph."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping

from mindcc import primitives as operators
from mindcc.frontend.mindir.budget import Budget
from mindcc.frontend.mindir.plumbing import ROLES, Role, written_inputs
from mindcc.frontend.mindir.records import CALL, Function, Module, Node


class CallGraph:
    """What follows from which function mentions which.

    `order` puts callers first, leaving aside the calls that close a loop. `loops` gives, for the function at which a
    loop begins, the others that belong to it. `joins` are the functions that several paths lead to,
    and `ends` those that lead to no other.
    """

    def __init__(self, module: Module, budget: Budget) -> None:
        self.tail_calls = {function: _tail_call(function) for function in module.graphs}
        callees = {function: _mentioned(function, module) for function in module.graphs}
        self.ends = {function for function, mentioned in callees.items() if not mentioned}
        entered, finished = _search(module.main, callees)
        self.order = {function: -time for function, time in finished.items()}
        callers: defaultdict[Function, list[Function]] = defaultdict(list)
        for caller in finished:
            for callee in callees[caller]:
                callers[callee].append(caller)
        self.joins: set[Function] = set()
        self.loops: dict[Function, set[Function]] = {}
        for header in finished:
            pending = [caller for caller in callers[header] if finished[caller] <= finished[header]]
            if len(callers[header]) - len(pending) > 1:
                self.joins.add(header)
            while pending:
                budget.spend()
                members, function = self.loops.setdefault(header, set()), pending.pop()
                if function not in members and entered[header] < entered[function] < finished[header]:
                    members.add(function)
                    pending += callers[function]


def weights_open_to_writes(module: Module) -> set[str]:
    """The weights that might be overwritten on some path, whichever branches the shapes rule out."""
    aliases: defaultdict[Hashable, list[Hashable]] = defaultdict(list)
    for node in module.nodes():
        for name, source in _aliases(node, module):
            aliases[name].append(source)
    for function in module.functions.values():
        aliases[function] += function.outputs
    pending: list[Hashable] = [name for node in module.nodes() for name in written_inputs(node)]
    written = set(pending)
    while pending:
        fresh = set(aliases[pending.pop()]) - written
        written |= fresh
        pending += fresh
    return {name for name in module.weights if name in written}


def _aliases(node: Node, module: Module) -> Iterable[tuple[Hashable, Hashable]]:
    """Pairs of a name and what it may share memory with.

    A function stands for its result, and `CALL` for every argument that is passed to a closure.
    """
    role = ROLES.get(node.operator)
    if role is None:
        translation = operators.lookup(node.operator)
        yield from ((node.name, name) for name in node.inputs[:1] if translation and translation.is_view)
        return
    if role in (Role.LOAD, Role.UPDATE_STATE):
        return
    direct = module.functions.get(node.inputs[0]) if node.inputs and role in (Role.CALL, Role.PARTIAL) else None
    if direct:
        yield node.name, direct
        yield from zip(direct.inputs, node.inputs[1:], strict=False)
        yield from ((name, CALL) for name in direct.inputs[len(node.inputs) - 1 :])
    for name in node.inputs[bool(direct) : 1 if role is Role.DEPEND else None]:
        if function := module.functions.get(name):
            yield node.name, function
            yield from ((parameter, CALL) for parameter in function.inputs)
        elif not direct:
            yield node.name, name
    if not direct and role in (Role.CALL, Role.PARTIAL):
        yield from ((CALL, name) for name in node.inputs[1:])


def _mentioned(function: Function, module: Module) -> list[Function]:
    names = [*(name for node in function.nodes for name in node.inputs), *function.outputs]
    return [module.functions[name] for name in names if name in module.functions]


def _search(
    root: Function, callees: Mapping[Function, list[Function]]
) -> tuple[dict[Function, int], dict[Function, int]]:
    """When a depth-first search enters and finishes each function."""
    entered, finished = {root: 0}, dict[Function, int]()
    stack = [(root, iter(callees[root]))]
    while stack:
        if callee := next((function for function in stack[-1][1] if function not in entered), None):
            entered[callee] = len(entered) + len(finished)
            stack.append((callee, iter(callees[callee])))
        else:
            finished[stack.pop()[0]] = len(entered) + len(finished)
    return entered, finished


def _tail_call(function: Function) -> Node | None:
    """The call whose result `function` returns, if nothing with an effect follows it."""
    if len(function.outputs) != 1:
        return None
    result = function.outputs[0]
    for node in reversed(function.nodes):
        role = ROLES.get(node.operator)
        if node.name == result:
            if role is not Role.DEPEND or not node.inputs:
                return node if role is Role.CALL else None
            result = node.inputs[0]
        elif role in (Role.CALL, Role.RAISE) or written_inputs(node):
            return None
    return None
