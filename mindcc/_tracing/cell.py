"""`Cell`: a layer or a network."""

from __future__ import annotations

from collections.abc import Callable
from contextvars import Token
from typing import Any, ClassVar, Protocol, Self, TypeVar

from mindcc._tensor import blame, context, precision, scope, trees
from mindcc._tensor.dtype import DTypeLike, numpy_type
from mindcc._tensor.hooks import HookHandle, Hooks
from mindcc._tensor.recording import record
from mindcc._tensor.routines import NOT_RECORDED, Routines
from mindcc._tensor.tensor import Tensor
from mindcc._tracing import closed, custom_gradients, replay
from mindcc._tracing.cell_state import CellState
from mindcc._tracing.jit import check_declared
from mindcc._tracing.specialisations import Specialisations
from mindcc._tracing.tape import traceable
from mindcc.ir import dtypes
from mindcc.ir.dtypes import DType
from mindcc.ir.errors import ArgumentError, DTypeError, Error, UnsupportedError
from mindcc.ir.value import ORIGIN

Result = TypeVar("Result", covariant=True)


class _Constructs(Protocol[Result]):
    """Lets type checkers take the result of a cell's call from its `construct`."""

    def construct(self, *args: Any, **kwargs: Any) -> Result: ...


class Cell(CellState):
    """A layer or a network: a tree of parameters and other cells that can be called.

    Subclasses set their layers and parameters as attributes in `__init__`, and compute in `construct`.

    Its Python runs at each call, or in graph mode once. A new cell is not in training.
    """

    _mc_always_compiles: ClassVar[bool] = False  # in either mode
    _mc_is_step: ClassVar[bool] = False  # it is compiled in either mode, but from its record where there can be one
    _mc_stamps_containers: ClassVar[bool] = False  # its stamp moves when its lists and dicts change
    _mc_training: bool = False
    __recomputes: bool = False
    _mc_casting: precision.Casting | None = None
    _mc_declared_inputs: tuple[Any, ...] | None = None
    requires_grad: bool = False
    pipeline_stage: int | None = None  # of its parameters, inside a `PipelineCell`

    def __init__(self, auto_prefix: bool = True) -> None:
        super().__init__(auto_prefix)
        self._mc_specialisations, self._mc_routines = Specialisations(), Routines()
        self.__forward_pre_hooks, self.__forward_hooks = Hooks(), Hooks()
        self.__backward_pre_hooks, self.__backward_hooks = Hooks(), Hooks()

    def construct(self, *args: Any, **kwargs: Any) -> Any:
        """What the cell computes. Call the cell rather than this, so that hooks, casts and compilation apply."""
        raise UnsupportedError(f"{type(self).__name__} has no `construct`. Define what it computes there.")

    def __call__(self: _Constructs[Result], *args: Any, **kwargs: Any) -> Result:
        """Runs `construct` with the cell's hooks and casts: eagerly, or compiled in graph mode."""
        cell: Any = self
        if cell._mc_declared_inputs is not None:
            check_declared(cell._mc_declared_inputs, args)
        if scope.is_compiling():
            return cell._mc_run(*args, **kwargs)  # type: ignore[no-any-return]
        return cell._mc_call(args, kwargs)  # type: ignore[no-any-return]

    def _mc_call(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        if self._mc_always_compiles or context.is_graph_mode():
            return self._mc_specialisations.call(_Inlined(self), args, kwargs, self._mc_declared_inputs is not None)
        if self._mc_is_step:
            return self._mc_as_step(*args, **kwargs)
        if not record.is_on():
            return self._mc_run(*args, **kwargs)
        if not (scope.current() or blame.layer.get()):
            record.begin(self)
        return self._mc_record(args, kwargs)

    def _mc_record(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        may_be_closed = len(args) == 1 and not kwargs and type(self).__module__.startswith("mindcc.")
        result = closed.recorded_call(self, args[0]) if may_be_closed else NOT_RECORDED
        return self._mc_run(*args, **kwargs) if result is NOT_RECORDED else result

    def _mc_as_step(self, *args: Any, **kwargs: Any) -> Any:
        return self._mc_specialisations.step(_Inlined(self), args, kwargs)

    def _mc_run(self, *args: Any, **kwargs: Any) -> Any:
        if scope.is_compiling():
            for cell in (self, *self._cells.values()):
                scope.depend_on(cell)
        kind, path, outer = type(self).__name__, self._mc_path, precision.policy.get()
        casting = precision.casting_of(self, self._mc_casting) if outer else self._mc_casting
        tokens: list[Token[Any]] = [blame.layer.set(f"{kind} {path!r}" if path else kind), ORIGIN.set(path or kind)]
        try:
            if casting:
                tokens.append(precision.compute_type.set(casting.reads))
            if outer:
                tokens.append(precision.policy.set(outer.within(self)))
            if self.requires_grad and self._mc_training:
                return replay.remembering(self, (args, kwargs), lambda: self.__run_with_hooks(args, kwargs, casting))
            return self.__run_with_hooks(args, kwargs, casting)
        except Error as error:
            blame.blamed(error)
            raise
        finally:
            for token in tokens:
                token.var.reset(token)

    def __run_with_hooks(self, args: tuple[Any, ...], kwargs: dict[str, Any], casting: precision.Casting | None) -> Any:
        for hook in self.__forward_pre_hooks.all:
            if (replaced := traceable(hook)(self, args)) is not None:
                args = replaced if isinstance(replaced, tuple) else (replaced,)
        if casting:
            args, kwargs = (_cast_when_read if self._cells else cast_floats)((args, kwargs), casting.reads)
        result = self._mc_forward(args, kwargs)
        for hook in self.__forward_hooks.all:
            if (replaced := traceable(hook)(self, args, result)) is not None:
                result = replaced
        return result if not casting or casting.hands_on is None else cast_floats(result, casting.hands_on)

    def _mc_forward(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        forward = traceable(self.construct)
        if scope.current():
            if hasattr(type(self), "bprop"):
                forward = custom_gradients.with_bprop(forward, self.bprop, vars(self).get("internal_params") or ())
            if self.__recomputes:
                forward = custom_gradients.recomputing(forward)
            if self.__backward_pre_hooks.all or self.__backward_hooks.all:
                hooks = self.__backward_pre_hooks, self.__backward_hooks
                forward = custom_gradients.with_backward_hooks(forward, self, *hooks)
        return forward(*args, **kwargs)

    def _mc_has_hooks(self) -> bool:
        return bool(self.__forward_pre_hooks or self.__forward_hooks)

    def _mc_stamp(self) -> object:
        return self._mc_version, self._mc_training

    @property
    def training(self) -> bool:
        """Whether this cell is in training. Assigning to it leaves the children alone; `set_train` does not."""
        scope.depend_on(self)
        return self._mc_training

    @training.setter
    def training(self, mode: bool) -> None:
        scope.depend_on(self)
        if mode != self._mc_training:
            vars(self)["_mc_training"] = mode
            scope.stamp_changed()

    @property
    def phase(self) -> str:
        """`"train"` in training, and otherwise `"predict"`."""
        return "train" if self.training else "predict"

    @property
    def cls_name(self) -> str:
        """The name of the cell's class."""
        return type(self).__name__

    def set_train(self, mode: bool = True) -> Self:
        """Switches this cell and all below it between training and evaluation."""
        if not isinstance(mode, bool):
            raise ArgumentError(f"set_train takes True or False, not {mode!r}.")
        for _, cell in self.cells_and_names():
            cell.training = mode
        return self

    def set_grad(self, requires_grad: bool = True) -> Self:
        """Makes a call and then its gradient count as one run in training. Differentiation does not need this."""
        self.requires_grad = requires_grad
        return self

    def set_jit_config(self, jit_config: context.JitConfig) -> None:
        """Only checks its argument: whatever a `JitConfig` can ask for holds anyway."""
        if not isinstance(jit_config, context.JitConfig):
            raise ArgumentError(f"set_jit_config takes a JitConfig, not a {type(jit_config).__name__}.")

    def to_float(self, dst_type: DTypeLike) -> Self:
        """This cell and all below it cast their float inputs and parameters to `dst_type`, and nothing back."""
        if (dtype := numpy_type(dst_type)) not in (dtypes.float32, *dtypes.HALVES):
            raise DTypeError(f"to_float takes float16, bfloat16 or float32, not {dst_type}.")
        for _, cell in self.cells_and_names():
            cell._mc_casting = precision.Casting(dtype)
        return self

    def set_inputs(self, *inputs: Any) -> None:
        """Declares the inputs, with None for the sizes that vary: calls are checked, and exports keep those open."""
        self._mc_declared_inputs = inputs

    def get_inputs(self) -> tuple[Any, ...] | None:
        """What `set_inputs` has declared, if anything."""
        return self._mc_declared_inputs

    def compile(self, *args: Any, **kwargs: Any) -> None:
        """Compiles for such arguments now, rather than in the first call."""
        self._mc_specialisations.find(_Inlined(self), args, kwargs, is_dynamic=self._mc_declared_inputs is not None)

    def compile_and_run(self, *args: Any, **kwargs: Any) -> Any:
        """Calls the cell compiled, whatever the mode."""
        return self._mc_specialisations.call(_Inlined(self), args, kwargs, self._mc_declared_inputs is not None)

    def register_forward_pre_hook(self, hook_fn: Callable[..., object]) -> HookHandle:
        """`hook_fn(cell, inputs)` runs before `construct`, and may return other inputs."""
        return self.__forward_pre_hooks.add(hook_fn, self._mc_restamp)

    def register_forward_hook(self, hook_fn: Callable[..., object]) -> HookHandle:
        """`hook_fn(cell, inputs, output)` runs after `construct`, and may return another output."""
        return self.__forward_hooks.add(hook_fn, self._mc_restamp)

    def register_backward_pre_hook(self, hook_fn: Callable[..., object]) -> HookHandle:
        """`hook_fn(cell, grad_output)` runs before the cell is differentiated, and may return another tuple."""
        return self.__backward_pre_hooks.add(hook_fn, self._mc_restamp)

    def register_backward_hook(self, hook_fn: Callable[..., object]) -> HookHandle:
        """`hook_fn(cell, grad_input, grad_output)` runs once the cell is differentiated, and may replace the first."""
        return self.__backward_hooks.add(hook_fn, self._mc_restamp)

    def recompute(self, **options: Any) -> None:
        """Compiled differentiation runs this cell again, rather than keep its intermediate results."""
        custom_gradients.check_recompute_options(options)
        self.__recomputes = True


class _Inlined:
    """A cell as a function that runs it without deciding again whether to compile it."""

    def __init__(self, cell: Cell) -> None:
        self.__self__ = cell

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return self.__self__._mc_run(*args, **kwargs)


def cast_floats(tree: Any, dtype: DType) -> Any:
    """`tree` with its float tensors in `dtype`."""

    def cast(leaf: Any) -> Any:
        if not isinstance(leaf, Tensor):
            return leaf
        value = precision.cast_float(leaf._value, dtype)
        return leaf if value is leaf._value else Tensor._of(value)

    return trees.map_leaves(cast, tree)


def _cast_when_read(tree: Any, dtype: DType) -> Any:
    """As in MindSpore, a cell with children sees its inputs as they came, and a float32 child gets them unrounded."""

    def mark(leaf: Any) -> Any:
        if not isinstance(leaf, Tensor) or leaf._typed.dtype == dtype or leaf._typed.dtype not in dtypes.FLOATS:
            return leaf
        marked = Tensor._of(leaf._value)
        marked._follows_to_float = True
        return marked

    return trees.map_leaves(mark, tree)
