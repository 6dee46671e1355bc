"""Rewrites a function's syntax tree so that its conditions, jumps, calls and stores go through this package.

The names that it brings in are no identifiers, so they cannot meet the user's. New nodes take the line of the old.
"""

import ast
import itertools
from collections.abc import Iterator, Sequence
from types import CodeType
from typing import Any, TypeVar

from mindcc._tracing.source import Definition

RUNTIME, _ACTIVATION = "<capture>", "<activation>"

Node = TypeVar("Node", bound=ast.stmt | ast.expr)

_SCOPES = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef, ast.Lambda)
_JUMPS = (ast.Return, ast.Break, ast.Continue)


def rewritten(tree: Definition, code: CodeType) -> Definition:
    """Changes `tree`. A generator keeps its statements, since it would be suspended inside a branch."""
    if isinstance(tree, ast.Lambda):
        tree.body = _Expressions().visit(tree.body)
    elif _contains(tree.body, ast.Yield, ast.YieldFrom):
        tree.body = [_Expressions().visit(statement) for statement in tree.body]
    else:
        names = [_name(name) for name in {*code.co_varnames, *code.co_cellvars} if name.isidentifier()]
        variables = ast.Lambda(ast.arguments([], [], None, [], [], None, []), ast.Tuple(names, ast.Load()))
        outer = {
            name for node in _walk(tree.body) if isinstance(node, ast.Global | ast.Nonlocal) for name in node.names
        }
        last = _at(tree.body[-1], ast.Return(_call(_ACTIVATION, "finish")))
        item = ast.withitem(_call(RUNTIME, "Activation", variables), ast.Name(_ACTIVATION, ast.Store()))
        tree.body = [_at(tree.body[0], ast.With([item], [*_Statements(outer).block(tree.body), last]))]
    return tree


class _Expressions(ast.NodeTransformer):
    def visit(self, node: ast.AST) -> Any:
        if isinstance(node, _SCOPES[:3]):  # a function is converted when it is called
            return node
        return ast.copy_location(super().visit(node), node)

    def test(self, node: ast.expr) -> ast.expr:
        """An expression of which only the truth matters, so that its operands need not have one type."""
        if isinstance(node, ast.BoolOp) and not _binds(node.values[1:]):
            return _at(node, _short_circuit(node, [_call(RUNTIME, "condition", self.test(x)) for x in node.values]))
        found: ast.expr = self.visit(node)
        return found

    def visit_Call(self, node: ast.Call) -> ast.expr:
        self.generic_visit(node)
        node.func = ast.copy_location(_call(RUNTIME, "callee", node.func), node.func)
        return node

    def visit_IfExp(self, node: ast.IfExp) -> ast.AST:
        if _binds([node.body, node.orelse]):
            return self.generic_visit(node)
        first = _call(_call(RUNTIME, "choose", self.test(node.test)), "otherwise", _if_wanted(self.visit(node.body)))
        return _call(first, "join", _if_wanted(self.visit(node.orelse)))

    def visit_BoolOp(self, node: ast.BoolOp) -> ast.AST:
        if _binds(node.values[1:]):
            return self.generic_visit(node)
        return _short_circuit(node, [self.visit(operand) for operand in node.values])

    def visit_UnaryOp(self, node: ast.UnaryOp) -> ast.AST:
        if isinstance(node.op, ast.Not):
            return _call(RUNTIME, "negation", self.test(node.operand))
        return self.generic_visit(node)

    def visit_Compare(self, node: ast.Compare) -> ast.expr:
        is_plain = _binds(node.comparators[1:])
        self.generic_visit(node)
        kinds = [type(op).__name__ for op in node.ops]
        if is_plain or kinds in (["Is"], ["IsNot"]):
            return node
        if len(kinds) == 1:
            return _call(RUNTIME, "compare", kinds[0], node.left, node.comparators[0])
        chain = _call(RUNTIME, "Chain", node.left)
        for at, (kind, operand) in enumerate(zip(kinds, node.comparators, strict=True)):
            chain = _call(chain, "link" if at + 1 < len(kinds) else "end", kind, _if_wanted(operand) if at else operand)
        return chain

    def visit_Attribute(self, node: ast.Attribute | ast.Subscript) -> ast.expr:
        self.generic_visit(node)
        if not isinstance(node.ctx, ast.Load):
            node.value = _call(RUNTIME, "mutated", node.value, getattr(node, "attr", ""))
        return node

    visit_Subscript = visit_Attribute

    def visit_Assert(self, node: ast.Assert) -> ast.stmt:
        node.test, node.msg = _call(RUNTIME, "asserted", self.test(node.test)), node.msg and self.visit(node.msg)
        return node

    def visit_match_case(self, node: ast.match_case) -> ast.match_case:
        node.body = [self.visit(statement) for statement in node.body]
        return node


class _Statements:
    def __init__(self, outer: set[str]) -> None:
        self.outer, self.expressions, self.numbers = outer, _Expressions(), itertools.count()
        self.around: list[str] = []  # the variables of the loops around here, and "" for each `try` with a `finally`

    def block(self, statements: Sequence[ast.stmt]) -> list[ast.stmt]:
        """What follows a statement that may jump runs only on the ways that have not."""
        result: list[ast.stmt] = []
        group, may_have_jumped = result, False
        for statement in statements:
            if may_have_jumped:
                result.append(_at(statement, guard := ast.If(_call(_ACTIVATION, "runs"), [], [])))
                group = guard.body
            may_have_jumped = _contains([statement], *_JUMPS)
            convert = getattr(self, f"_{type(statement).__name__.lower().removesuffix('star')}", self._other)
            group += [_at(statement, new) for new in (*self.rebindings(statement), *convert(statement))]
        return result

    def guarded(self, statements: Sequence[ast.stmt]) -> list[ast.stmt]:
        if not statements:
            return []
        return [_at(statements[0], ast.If(_call(_ACTIVATION, "runs"), self.block(statements), []))]

    def rebindings(self, node: ast.stmt | ast.expr) -> Iterator[ast.stmt]:
        heads = [x for x in ast.iter_child_nodes(node) if isinstance(x, ast.expr | ast.withitem)]
        for found in _walk([node] if isinstance(node, ast.expr) else heads) if self.outer else ():
            if isinstance(found, ast.Name) and found.id in self.outer and not isinstance(found.ctx, ast.Load):
                yield ast.Expr(_call(RUNTIME, "rebinds", found.id))

    def temporary(self, value: ast.expr) -> tuple[str, ast.stmt]:
        name = f"<{next(self.numbers)}>"
        return name, ast.Assign([ast.Name(name, ast.Store())], value)

    def inside(self, construct: str, statements: Sequence[ast.stmt]) -> list[ast.stmt]:
        self.around.append(construct)
        converted = self.block(statements)
        self.around.pop()
        return converted

    def _other(self, node: ast.stmt) -> list[ast.stmt]:
        return [self.expressions.visit(node)]

    def _augassign(self, node: ast.AugAssign) -> list[ast.stmt]:
        if not isinstance(node.target, ast.Name):
            return self._other(node)
        return [ast.Expr(_call(RUNTIME, "augmented", _name(node.target.id))), *self._other(node)]

    def _if(self, node: ast.If) -> list[ast.stmt]:
        branch, begin = self.temporary(_call(RUNTIME, "Branch", _name(_ACTIVATION), self.expressions.test(node.test)))
        first = ast.If(ast.Attribute(_name(branch), "first", ast.Load()), self.block(node.body), [])
        second = ast.If(_call(branch, "second"), self.block(node.orelse) or [ast.Pass()], [])
        return [begin, first, second, ast.Expr(_call(branch, "join"))]

    def _while(self, node: ast.While | ast.For) -> list[ast.stmt]:
        loop, begin = self.temporary(_call(RUNTIME, "Loop", _name(_ACTIVATION)))
        node.body, node.orelse = self.inside(loop, node.body), self.guarded(node.orelse)
        if isinstance(node, ast.While):
            test = ast.IfExp(_call(loop, "wants_test"), self.expressions.test(node.test), ast.Constant(None))
            node.test = _at(node, _call(loop, "turn", test))
        else:
            node.body[:0] = self.rebindings(node.target)
            node.target = self.expressions.visit(node.target)
            node.iter = _at(node, _call(loop, "over", self.expressions.visit(node.iter)))
        return [begin, node, ast.Expr(_call(loop, "end"))]

    _for = _while

    def _return(self, node: ast.Return) -> list[ast.stmt]:
        test = _call(_ACTIVATION, "returns", node.value and self.expressions.visit(node.value), "" in self.around)
        return [ast.If(test, [ast.Return(_call(_ACTIVATION, "result"))], [])]

    def _break(self, node: ast.Break | ast.Continue) -> list[ast.stmt]:
        loop, verb = next(filter(None, reversed(self.around))), "breaks" if isinstance(node, ast.Break) else "continues"
        return [ast.If(_call(loop, verb, self.around[-1] != loop), [node], [])]

    _continue = _break

    def _with(self, node: ast.With) -> list[ast.stmt]:
        mark, begin = self.temporary(_call(_ACTIVATION, "mark"))
        end = ast.Expr(_call(_ACTIVATION, "settle", ast.Subscript(_name(mark), ast.Constant(0), ast.Load())))
        node.items, node.body = [self.expressions.visit(item) for item in node.items], [*self.block(node.body), end]
        return [begin, node]

    def _try(self, node: ast.Try) -> list[ast.stmt]:
        mark, begin = self.temporary(_call(_ACTIVATION, "mark"))
        self.around += [""] * bool(node.finalbody)
        node.body, node.orelse = self.block(node.body), self.guarded(node.orelse)
        for handler in node.handlers:
            handler.body = [ast.Expr(_call(_ACTIVATION, "caught", _name(mark))), *self.block(handler.body)]
        node.finalbody = self.block(node.finalbody)
        del self.around[len(self.around) - bool(node.finalbody) :]
        return [begin, node]

    def _match(self, node: ast.Match) -> list[ast.stmt]:
        node.subject = self.expressions.visit(node.subject)
        for case in node.cases:
            case.body = self.block(case.body)
        return [node]


def _name(name: str) -> ast.expr:
    return ast.Name(name, ast.Load())


def _call(owner: str | ast.expr, method: str, *args: ast.expr | str | bool | None) -> ast.expr:
    function = ast.Attribute(_name(owner) if isinstance(owner, str) else owner, method, ast.Load())
    return ast.Call(function, [arg if isinstance(arg, ast.expr) else ast.Constant(arg) for arg in args], [])


def _if_wanted(operand: ast.expr) -> ast.expr:
    return ast.IfExp(_call(RUNTIME, "is_wanted"), operand, ast.Constant(None))


def _short_circuit(node: ast.BoolOp, operands: Sequence[ast.expr]) -> ast.expr:
    result = operands[-1]
    for operand in reversed(operands[:-1]):
        first = _call(RUNTIME, "both" if isinstance(node.op, ast.And) else "either", operand)
        result = _call(first, "join", _if_wanted(result))
    return result


def _at(old: ast.stmt | ast.expr, new: Node) -> Node:
    """`new` on the first line of `old`: Python ascribes the call of a method to the last line of its node."""
    if not hasattr(new, "lineno"):
        new.lineno = new.end_lineno = old.lineno
        new.col_offset = old.col_offset
        new.end_col_offset = old.end_col_offset if old.end_lineno == old.lineno else old.col_offset
    return new


def _walk(nodes: Sequence[ast.AST]) -> Iterator[ast.AST]:
    """Those of one function."""
    pending = list(nodes)
    while pending:
        yield (node := pending.pop())
        if not isinstance(node, _SCOPES):
            pending += ast.iter_child_nodes(node)


def _contains(nodes: Sequence[ast.AST], *kinds: type) -> bool:
    return any(isinstance(node, kinds) for node in _walk(nodes))


def _binds(operands: Sequence[ast.expr]) -> bool:
    """Operands that assign or yield stay Python's, which refuses a tensor as their condition."""
    return _contains(operands, ast.NamedExpr, ast.Yield, ast.YieldFrom)
