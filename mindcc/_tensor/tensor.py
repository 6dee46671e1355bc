"""`Tensor`: a mutable box around an immutable value. Its arithmetic and most methods come from `methods/`."""

from __future__ import annotations

import dis
import inspect
import math
import operator
import weakref
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, ClassVar, Self, cast

import numpy as np

from mindcc import _absent as absent
from mindcc._tensor import context, conversion, scope, storage
from mindcc._tensor.blame import blamed
from mindcc._tensor.dtype import DTypeLike, Type, is_complex, numpy_type, public_type
from mindcc._tensor.exported_gradients import note_hook
from mindcc._tensor.hooks import HookHandle, Hooks
from mindcc._tensor.recording import record
from mindcc._tensor.recording.calls import release
from mindcc.ir import dims, dtypes, eager, ops
from mindcc.ir.dims import Formula
from mindcc.ir.dtypes import Array, DType
from mindcc.ir.errors import ArgumentError, DTypeError, ShapeError, UnsupportedError
from mindcc.ir.formulas.overwriting import written_through
from mindcc.ir.value import Value, next_serial

if TYPE_CHECKING:
    from mindcc._tensor.method_types import Methods
    from mindcc.execution.cuda.array import DeviceArray
else:
    Methods = object

Selection = Callable[[Value], Value]
"""Picks a view's elements from those of its base, by moving them only."""

UNKNOWN = "<known only at run time>"

_UNCAPTURED = (
    "This condition is known only at run time, and cannot be captured. That takes an `if`, `while`, `and`, `or` or "
    "`not` in a plain function whose source is at hand: not in a generator, a property, a library, the filter of a "
    "comprehension, or code typed at the prompt. Move it into such a function, or use `ops.where`."
)


METHODS: dict[str, Callable[..., Any]] = {}
"""Those that `methods/` has given to `Tensor`."""


class Tensor(Methods):
    """An array of one element type. Python's floats give float32 and its integers int64; NumPy's arrays keep theirs.

    Without data, `init` fills a tensor of `shape`; with neither, the tensor only declares an input's shape and type.
    """

    __array_priority__ = 100  # makes NumPy leave `array + tensor` to us
    __hash__ = object.__hash__

    _complex: ClassVar[Callable[[Any, Any], Any]]  # makes a `ComplexTensor`, whose module sets it

    _stored: Value | None = None  # None once compiled code has written `_buffer`
    _buffer: Array | DeviceArray | None = None  # the elements, where compiled code works on them in place
    _is_lent = False  # compiled code has the address of `_buffer`
    _lease: storage.Lease | None = None  # NumPy shares `_buffer`, or has since it was last looked at
    _leaf: weakref.ref[Value] | None = None  # what stands for its elements in the record
    _view: tuple[Tensor, Selection] | None = None
    _selected_from: Value | None = None  # of a view: what its base held when `_stored` was selected
    _declared: tuple[tuple[int | None, ...] | None, DType] | None = None
    _gradient_hooks: Hooks | None = None
    _was_read = False  # in a scope
    _is_number = False  # it stands for Python numbers that differ from branch to branch
    _follows_to_float = False  # operations read it in the type that `to_float` gave the running cell
    _version = 0
    _is_frozen = False  # compiled code has its elements built in
    _thaws = 0  # how often they have changed after that

    def __init_subclass__(cls) -> None:
        """Unlike a cell's, a tensor's private names are plain ones. So a user's subclass may not take them."""
        if cls.__module__.partition(".")[0] == "mindcc":
            return
        methods = (dis.get_instructions(member) for member in vars(cls).values() if inspect.isfunction(member))
        taken = {*vars(cls), *(step.argval for steps in methods for step in steps if step.opname == "STORE_ATTR")}
        ours = (name for base in cls.__mro__ if base.__module__.partition(".")[0] == "mindcc" for name in vars(base))
        if clashes := sorted(name for name in taken.intersection(ours) if name[0] == "_" != name[-1]):
            raise UnsupportedError(f"{cls.__name__} sets {clashes[0]!r}, which its base class uses. Rename it.")

    def __new__(cls, input_data: Any = None, dtype: Any = None, *others: Any, **more: Any) -> Self:
        """Complex data, or a complex type, give a `ComplexTensor`."""
        if cls is Tensor and input_data is not None and (conversion.holds_complex(input_data) or is_complex(dtype)):
            return cast(Self, Tensor._complex(input_data, dtype))
        return object.__new__(cls)

    def __init__(
        self,
        input_data: object = None,
        dtype: DTypeLike | None = None,
        shape: Sequence[int | None] | None = None,
        init: Callable[[Array], object] | None = None,
        const_arg: bool = False,
    ) -> None:
        self._mc_born, self.const_arg = next_serial(), const_arg
        wanted = None if dtype is None else numpy_type(dtype)
        if input_data is not None:
            if shape is not None or init is not None:
                raise ArgumentError("A Tensor takes either data, or `shape` and `init`.")
            self._keep(_from_data(input_data, wanted))
        elif init is not None and shape is not None:
            self._stored = conversion.initialised(shape, wanted or dtypes.float32, init)
        elif wanted is not None and init is None:
            self._declared = None if shape is None else tuple(None if n == -1 else n for n in shape), wanted
        else:
            raise ArgumentError(
                "A Tensor needs data, or `shape` and `init`, or `shape` and `dtype` to declare an input."
            )

    @classmethod
    def _of(cls, value: Value) -> Self:
        tensor = object.__new__(cls)
        tensor._mc_born = next_serial()
        tensor._keep(value)
        return tensor

    @classmethod
    def _over(cls, array: Array) -> Self:
        """Without a copy, for an array that nobody will write."""
        return cls._of(ops.constant(array))

    def _keep(self, value: Value) -> None:
        """Outside any scope, a tensor holds a constant or a pending value."""
        if value.data is not None or scope.current():
            self._stored = value
        elif _can_wait(value):
            self._stored = value
            record.defer(self)
        else:
            self._stored = _computed(value)

    def _select(self, selection: Selection, selected: Value | None = None) -> Tensor:
        """A view: it follows writes to this tensor, and passes its own on."""
        base, earlier = self._view or (self, None)
        view = Tensor._of(selected or selection(self._value))
        if (active := scope.current()) and active.stops_gradients:
            return view  # a view would be selected again outside, and so regain its gradient
        view._view = base, selection if earlier is None else lambda value: selection(earlier(value))
        view._selected_from = base._value
        return view

    @property
    def _value(self) -> Value:
        """The elements as of now."""
        if self._view:
            base, selection = self._view
            if (whole := base._value) is not self._selected_from:
                self._selected_from = whole
                self._keep(selection(whole))
            self._was_read = True
            return self._own_value()
        active = scope.current()
        if active is None:
            return self._own_value()
        self._was_read = True
        if active.sharing.stale:
            active.sharing.check_read(self._mc_born)
        return active.read(self)

    def _write(self, value: Value) -> None:
        """Replaces the elements by those of `value`, which must have this tensor's shape and type."""
        old = self._value if self._view or scope.current() or self._buffer is None else self._buffer
        if value.type.dtype != old.dtype or value.type.shape != old.shape:
            error = ShapeError if value.dtype == old.dtype else DTypeError
            raise blamed(error(f"{value.type} cannot be written to a tensor of {old.dtype}{list(old.shape)}."))
        if self._view:
            base, selection = self._view
            base._write(written_through(base._value, selection, value))
        elif active := scope.current():
            active.sharing.note_write(self._mc_born)
            active.write(self, value)
        else:
            self._store(value if value.data is not None or _can_wait(value) else _computed(value))

    def _operand(self) -> Value:
        """`_value`, for an operation that is recorded."""
        return self._value if self._view or scope.current() or not context.may_record() else self._lazily()

    def _lazily(self) -> Value:
        return self._own_value()

    def _own_value(self) -> Value:
        if self._lease:
            self._look_again()
        if self._stored is None:
            if self._buffer is None:
                raise blamed(ArgumentError("This Tensor only declares a shape, and has no elements. Give it data."))
            self._stored = ops.constant(np.array(self._buffer))
        return self._stored

    def _look_again(self) -> None:
        """NumPy's writes move no version, so shared elements are compared. A buffer goes when its last user does."""
        if not self._lease or (self._stored and self._stored.data is None):
            return
        buffer, is_over = cast(Array, self._buffer), self._lease() is None
        if self._stored is None or not storage.have_same_bytes(cast(Array, self._stored.data), buffer):
            self._stored = ops.constant(buffer.copy())
            self._thaw()
        if is_over:
            self._lease, self._buffer = None, buffer if self._is_lent else None

    def _store(self, value: Value) -> None:
        self._look_again()
        if value.data is None and self._buffer is not None:
            if not scope.current():
                record.settle(value)
            elif (array := eager.concrete(value)) is not None and not self._is_lent:
                self._buffer[...], self._buffer, self._lease = array, None, None
            else:
                self._buffer = self._lease = None
        self._keep(value)
        self._commit()

    def _commit(self) -> None:
        """Brings the buffer, and compiled code, up to what is stored."""
        assert self._stored
        if self._leaf:
            self._release_leaf()
        if self._buffer is not None and (postponed := scope.postponed.get()) is not None:
            postponed.append((self, self._stored))
        elif self._buffer is not None:
            self._buffer[...] = self._stored.data
        self._thaw()

    def _live_leaf(self) -> Value | None:
        leaf = self._leaf and self._leaf()
        return leaf if leaf and leaf.data is None else None

    def _release_leaf(self) -> None:
        if leaf := self._live_leaf():
            release(leaf)
        self._leaf = None

    def _thaw(self) -> None:
        if self._is_frozen:
            self._is_frozen, self._thaws = False, self._thaws + 1
            self._restamp()

    def _restamp(self) -> None:
        """Makes compiled functions that have used this tensor trace again."""
        self._version += 1
        scope.stamp_changed()

    def _mc_stamp(self) -> int:
        return self._version

    def _array(self, use: str = "Reading the elements of a tensor") -> Array:
        """The elements, not to be written. `use` is for the error, should they be unknown."""
        if (array := self._known()) is None:
            raise blamed(_unknown(use))
        return array

    def _known(self) -> Array | None:
        """The elements, unless only compiled code will have them."""
        if (value := self._value).data is None and not scope.current() and record.is_recorded(value):
            record.settle(value)
        return eager.concrete(value)

    @property
    def _typed(self) -> Value | Array | DeviceArray:
        """Something with the tensor's dtype and shape, at no cost."""
        return self._value if self._buffer is None or self._view else self._buffer

    @property
    def shape(self) -> tuple[Any, ...]:
        """The lengths of the axes. In compiled code, one that has a range is a formula, which acts like an integer."""
        if self._declared:
            return (-2,) if self._declared[0] is None else tuple(-1 if n is None else n for n in self._declared[0])
        return self._typed.shape

    @property
    def dtype(self) -> Type:
        """The element type."""
        return public_type(self._declared[1] if self._declared else self._typed.dtype)

    @property
    def ndim(self) -> int:
        """The number of axes."""
        return len(self.shape)

    @property
    def size(self) -> int:
        """The number of elements."""
        return cast(int, self._typed.size)

    @property
    def itemsize(self) -> int:
        """The bytes of one element."""
        return numpy_type(self.dtype).itemsize

    @property
    def nbytes(self) -> int:
        """The bytes of all elements."""
        return self.size * self.itemsize

    @property
    def strides(self) -> tuple[int, ...]:
        """The bytes from one element to the next along each axis. Elements always lie in row-major order."""
        return tuple(self.itemsize * math.prod(self.shape[axis + 1 :]) for axis in range(self.ndim))

    def init_data(self) -> Self:
        """Initializers run when a tensor is made, so there is nothing left to do."""
        return self

    @property
    def T(self) -> Tensor:
        """A view with the axes reversed."""
        return self._select(lambda value: ops.transpose(value, range(value.rank)[::-1]))

    @property
    def mT(self) -> Tensor:
        """A view with the last two axes swapped."""
        return self._select(lambda value: ops.swap_axes(value, -1, -2))

    @staticmethod
    def from_numpy(array: Array) -> Tensor:
        """A tensor that shares the memory of `array`, if that is dense and can be written, and else a copy."""
        if not isinstance(array, np.ndarray):
            raise ArgumentError(f"from_numpy takes an array, not a {type(array).__name__}. Use Tensor(data).")
        tensor = Tensor(array)
        if array.flags.carray and array.dtype.isnative and isinstance(tensor, Tensor):
            tensor._buffer, tensor._lease = np.asarray(array), lambda: True
        return tensor

    def register_hook(self, hook: Callable[[Tensor], Tensor | None]) -> HookHandle:
        """`hook(gradient)` runs when this tensor's gradient is complete, and may return another."""
        # A tensor that is older than a tape has its hooks looked up when it becomes a variable; a younger one, now.
        scopes, is_used = list(scope.enclosing()), self._was_read
        inner = [active for active in scopes if active.since > self._mc_born]
        if not all(active.runs_once or active is active.root for active in inner):
            problem = "A hook cannot depend on a branch or loop. Register it where the tensor is made."
            raise blamed(UnsupportedError(problem))
        if self._gradient_hooks is None:
            self._gradient_hooks, outer, value = Hooks(), scopes[len(inner) :], self._value
            if not value.is_constant and value.dtype in dtypes.FLOATS:
                if tapes := [active for active in outer if active.differentiates]:
                    tapes[0].attach(self, self._gradient_hooks, is_used, outer)
                else:
                    note_hook(value)
        return self._gradient_hooks.add(hook, self._restamp)

    def asnumpy(self) -> Array:
        """The elements, in memory that the tensor shares: a write to either shows in both. Copy it to keep it."""
        array = self._array()
        base, selection = self._view or (self, None)
        if scope.current() or not isinstance(base._buffer, np.ndarray | None) or not array.size:
            return array.copy()
        if selection is None:
            return self._shared()
        whole = base._shared()
        part = selection(ops.constant(whole)).data
        return part if part is not None and part.flags.writeable and np.may_share_memory(part, whole) else array.copy()

    def _shared(self) -> Array:
        record.take_over(self)
        array = self._array()
        self._release_leaf()
        if self._buffer is None:
            self._buffer = np.array(array, order="C")
        shared, self._lease = storage.lease(cast(Array, self._buffer), self._lease)
        if self._is_frozen:
            storage.exposed.append(weakref.ref(self))
        return shared

    numpy = asnumpy

    def tolist(self) -> Any:
        """The elements as nested lists of Python's numbers."""
        return self._array().tolist()

    def item(self, index: int | tuple[int, ...] | None = None) -> Any:
        """The only element, or the one at `index`, as a Python number."""
        return self._only("item()") if index is None else self._array().item(index)

    def _only(self, use: str) -> Any:
        if self.size != 1:
            hint = "Reduce it first, as with any(), all() or sum()."
            raise blamed(ShapeError(f"{use} needs a tensor of one element, not one of {self._value.type}. {hint}"))
        return self._array(use).item()

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        return np.array(self.asnumpy() if copy is False else self._array(), dtype, copy=copy is not False)

    def __dlpack__(self, **options: Any) -> Any:
        """Exports a copy, since the receiver could write to it."""
        return self._array().copy().__dlpack__(**options)

    def __dlpack_device__(self) -> tuple[int, int]:
        return 1, 0  # the host

    def __bool__(self) -> bool:
        if self.size == 1 and self._known() is None:
            raise blamed(UnsupportedError(_UNCAPTURED))
        return bool(self._only("A truth value"))

    def __int__(self) -> int:
        return int(self._only("int()"))

    def __float__(self) -> float:
        return float(self._only("float()"))

    def __index__(self) -> int:
        if self._typed.dtype in dtypes.FLOATS:
            raise blamed(DTypeError(f"A tensor of {self.dtype} cannot serve as an integer. Cast it."))
        return int(self._only("A Python integer"))

    def __len__(self) -> int:
        if not self.shape:
            raise blamed(DTypeError("A tensor without axes has no length, and cannot be iterated."))
        return operator.index(self.shape[0])

    def __iter__(self) -> Iterator[Tensor]:
        return (self[at] for at in range(len(self)))

    def __str__(self) -> str:
        array = None if self._declared else self._known()
        return repr(self) if array is None else str(array)

    def __repr__(self) -> str:
        array = None if self._declared else self._known()
        text = UNKNOWN if array is None else np.array2string(array, separator=", ")
        gap = "\n" if "\n" in text else " "
        return f"Tensor(shape={list(self.shape)}, dtype={self.dtype}, value={gap}{text})"

    def __format__(self, spec: str) -> str:
        return format(self._only("A format"), spec) if spec else str(self)

    def __getstate__(self) -> dict[str, Any]:
        """Copies and pickles hold the elements and the public attributes, and share nothing with compiled code."""
        kept = {
            name: x
            for name, x in vars(self).items()
            if name[0] != "_" or not (hasattr(Tensor, name) or name == "_mc_born")
        }
        return kept | ({"_declared": self._declared} if self._declared else {"_stored": self._array()})

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _mc_born=next_serial())
        if "_stored" in state:
            self._stored = ops.constant(state["_stored"])

    if not TYPE_CHECKING:

        def __getattr__(self, name: str) -> Any:
            absent.refuse("mindcc.Tensor", name)


def tensor(
    input_data: object = None,
    dtype: DTypeLike | None = None,
    shape: Sequence[int | None] | None = None,
    init: Callable[[Array], object] | None = None,
) -> Tensor:
    """The same as `Tensor(...)`."""
    return Tensor(input_data, dtype, shape, init)


def from_numpy(array: Array) -> Tensor:
    """The same as `Tensor.from_numpy`."""
    return Tensor.from_numpy(array)


def from_dlpack(source: Any) -> Tensor:
    """A tensor that shares the memory of any array with `__dlpack__`, as `Tensor.from_numpy` does."""
    return Tensor.from_numpy(np.from_dlpack(source))


def _as_fraction(size: Formula) -> Tensor:
    number = Tensor(size, dtypes.float32)
    number._is_number = True
    return number


dims.as_fraction = _as_fraction


def _can_wait(value: Value) -> bool:
    return context.may_record() and record.is_recorded(value)


def _computed(value: Value) -> Value:
    if (array := eager.concrete(value)) is None:
        raise blamed(
            UnsupportedError("This tensor escaped from compiled code, and has no elements. Return it instead.")
        )
    return ops.constant(array)


def _unknown(use: str) -> UnsupportedError:
    return UnsupportedError(
        f"{use} needs values that compiled code has only at run time. Keep to tensor operations here, "
        "return the tensor and read it outside, or debug under `with mindcc.eager():`."
    )


def _from_data(data: Any, dtype: DType | None) -> Value:
    if isinstance(data, Tensor):
        return ops.cast(data._value, dtype or data._value.dtype)
    if isinstance(data, Formula):
        return ops.scalar(data, dtype or dtypes.int64)
    if isinstance(data, list | tuple) and _holds_unknowns(data):
        parts = [_from_data(part, dtype) for part in data]
        common = dtype or next((x.dtype for x in parts if x.dtype in dtypes.FLOATS), parts[0].dtype)
        return ops.stack([ops.cast(part, common) for part in parts], 0)
    return conversion.from_plain(data, dtype)


def _holds_unknowns(data: Any) -> bool:
    if isinstance(data, list | tuple):
        return any(_holds_unknowns(part) for part in data if type(part) not in (float, int))
    return isinstance(data, Tensor | Formula)
