"""`Primitive`: some settings, and a function that takes them after its inputs."""

import inspect
from typing import TYPE_CHECKING, Any, ClassVar, Self, cast, dataclass_transform

from mindcc._absent import AbsentNameError, refuse_absent
from mindcc._tensor.blame import blamed
from mindcc._tensor.operation import Operation, lift
from mindcc._tensor.tensor import Tensor
from mindcc.ir import ops
from mindcc.ir.errors import ArgumentError, ShapeError, UnsupportedError
from mindcc.ir.value import Value
from mindcc.primitives import convolution
from mindcc.primitives.data import Storage
from mindcc.primitives.table import Translation

refuse_absent(__name__)


@dataclass_transform(eq_default=False)
class Primitive:
    """The base of the primitive classes. The arguments of the constructor become attributes."""

    __signature__: ClassVar[inspect.Signature] = inspect.Signature()
    _mc_compute: ClassVar[Operation]

    def __init_subclass__(cls, runs: Operation | None = None, calls: Operation | None = None) -> None:
        """Ours annotate their settings, and name either an entry of `primitives/` or a function over tensors."""
        if compute := _lifted(cls.__name__, runs) if runs else calls:
            cls._mc_compute = staticmethod(compute)
        if cls.__module__.startswith("mindcc.") and (fields := inspect.get_annotations(cls)):
            kind, empty = inspect.Parameter.POSITIONAL_OR_KEYWORD, inspect.Parameter.empty
            cls.__signature__ = inspect.Signature(
                [
                    inspect.Parameter(name, kind, default=vars(cls).get(name, empty), annotation=x)
                    for name, x in fields.items()
                ]
            )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        self.name = type(self).__name__
        if not hasattr(self, "_mc_compute"):
            raise blamed(UnsupportedError("Primitives of your own are not supported. Write a Cell, with `bprop`."))
        try:
            settings = self.__signature__.bind(*args, **kwargs)
        except TypeError as error:
            raise blamed(ArgumentError(f"{self.name}{self.__signature__}: {error}.")) from None
        settings.apply_defaults()
        vars(self).update(settings.arguments)

    def __call__(self, *inputs: Any) -> Any:
        return self._mc_compute(*inputs, **{name: getattr(self, name) for name in self.__signature__.parameters})

    def add_prim_attr(self, name: str, value: object) -> Self:
        """Sets an attribute. One of the primitive's own settings takes effect; others are notes for other devices."""
        setattr(self, name, value)
        return self

    def set_device(self, device_target: str) -> Self:
        """Accepted for MindSpore's scripts. A primitive runs where the rest of the graph does."""
        return self

    def __getattr__(self, name: str) -> Any:
        if name in ("recompute", "shard"):
            raise blamed(AbsentNameError(f"MindSpore has Primitive.{name}, but mindcc does not. Drop the call."))
        raise AttributeError(f"{type(self).__name__} has no attribute {name!r}")

    def __repr__(self) -> str:
        settings = ", ".join(f"{name}={getattr(self, name)!r}" for name in self.__signature__.parameters)
        return f"{self.name}({settings})"


class Single(Primitive):
    """One whose result is a tensor."""

    if TYPE_CHECKING:

        def __call__(self, *inputs: Any) -> Tensor: ...


class Several(Primitive):
    """One whose result is a tuple of tensors."""

    if TYPE_CHECKING:

        def __call__(self, *inputs: Any) -> tuple[Tensor, ...]: ...


def joined_seed(first: int, second: int) -> int | None:
    return (first << 32) + second or None


def _lifted(op_type: str, entry: Operation) -> Operation:
    def compute(*inputs: Any, **settings: Any) -> Any:
        result = translation.from_python(inputs, settings)
        if entry in (convolution.conv, convolution.conv3d_transposed):
            _check_filters(op_type, inputs[1], settings)
        return result

    def compute_and_write(*inputs: Any, **settings: Any) -> Any:
        held = [Storage(x) if at in writes and isinstance(x, Value) else x for at, x in enumerate(inputs)]
        result = compute(*held, **settings)
        parts = [x.read() if isinstance(x, Storage) else x for x in (result if isinstance(result, tuple) else [result])]
        written = {at: x.read() for at, x in enumerate(held) if isinstance(x, Storage) and x.read() is not inputs[at]}
        return tuple(parts) if isinstance(result, tuple) else parts[0], written

    def call(*inputs: Any, **settings: Any) -> Any:
        own = [x._value if at in writes and isinstance(x, Tensor) else x for at, x in enumerate(inputs)]
        result, written = lift(compute_and_write, op_type)(*own, **settings)
        for at, new in written.items():
            inputs[at]._write(ops.cast(new._value, own[at].dtype))
        return result

    translation = Translation(op_type, entry)
    writes = translation.writes
    compute.__name__ = compute_and_write.__name__ = op_type
    return call if writes else cast(Operation, lift(compute, op_type))


def _check_filters(op_type: str, weight: Value, settings: dict[str, Any]) -> None:
    """A convolution takes its sizes from the weights, so those that it was made with must agree."""
    count, depth, *window = (ops.channels_first(weight) if settings["data_format"] == "NHWC" else weight).shape
    filters = depth * settings["group"] if op_type == "Conv3DTranspose" else count
    sizes = settings["kernel_size"]
    if settings["out_channel"] != filters or window != ([sizes] * len(window) if isinstance(sizes, int) else [*sizes]):
        wanted = f"out_channel={settings['out_channel']} and kernel_size={sizes}"
        raise ShapeError(f"The weights {weight.type} do not suit {wanted}.")
