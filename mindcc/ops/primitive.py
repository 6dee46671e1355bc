"""MindSpore's primitive classes, such as `ReduceSum(keep_dims=True)`. Each is an attribute of this module.

A primitive is a name and some settings. What it computes is the entry of that name in the table that MindIR is read by.
"""

import inspect
from collections.abc import Callable
from typing import Any, ClassVar

from mindcc._absent import AbsentNameError
from mindcc._tensor import dtype as types
from mindcc._tensor.blame import blamed
from mindcc._tensor.functions import sampling
from mindcc._tensor.functions.functional import F
from mindcc._tensor.functions.namespace import run
from mindcc._tensor.operation import Operation, operation
from mindcc._tensor.tensor import Tensor
from mindcc._tracing.custom_gradients import stop_gradient
from mindcc.ir import dtypes, ops
from mindcc.ir.errors import ArgumentError, SettingError, ShapeError, UnsupportedError
from mindcc.ir.value import Value
from mindcc.ops.composite import partial
from mindcc.ops.primitive_settings import SETTINGS
from mindcc.primitives import TABLE
from mindcc.primitives.data import Storage


class Primitive:
    """The base of the primitive classes. The arguments of the constructor become attributes."""

    __signature__: ClassVar[inspect.Signature]
    _mc_compute: ClassVar[Operation]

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

    def __getattr__(self, name: str) -> Any:
        if name in ("add_prim_attr", "recompute", "set_device", "shard"):
            raise blamed(AbsentNameError(f"MindSpore has Primitive.{name}, but mindcc does not. Drop the call."))
        raise AttributeError(f"{type(self).__name__} has no attribute {name!r}")

    def __repr__(self) -> str:
        settings = ", ".join(f"{name}={getattr(self, name)!r}" for name in self.__signature__.parameters)
        return f"{self.name}({settings})"


def _from_table(op_type: str) -> Operation:
    def compute(*inputs: Any, **settings: Any) -> Any:
        result = run(op_type, *inputs, **settings)
        if op_type in ("Conv2D", "Conv3D", "Conv3DTranspose"):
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
        result, written = operation(compute_and_write, op_type)(*own, **settings)
        for at, new in written.items():
            inputs[at]._write(ops.cast(new._value, own[at].dtype))
        return result

    writes = TABLE[op_type].writes
    compute.__name__ = compute_and_write.__name__ = op_type
    return call if writes else operation(compute, op_type)


def _check_filters(op_type: str, weight: Value, settings: dict[str, Any]) -> None:
    """A convolution takes its sizes from the weights, so those that it was made with must agree."""
    count, depth, *window = (ops.channels_first(weight) if settings["data_format"] == "NHWC" else weight).shape
    filters = depth * settings["group"] if op_type == "Conv3DTranspose" else count
    sizes = settings["kernel_size"]
    if settings["out_channel"] != filters or window != ([sizes] * len(window) if isinstance(sizes, int) else [*sizes]):
        wanted = f"out_channel={settings['out_channel']} and kernel_size={sizes}"
        raise ShapeError(f"The weights {weight.type} do not suit {wanted}.")


@operation
def _dropout(x: Value, *, keep_prob: float, Seed0: int, Seed1: int) -> tuple[Value, Value]:
    """The result, and the mask of what is kept."""
    if not 0 < keep_prob <= 1:
        raise SettingError(f"`keep_prob` must be above 0 and at most 1, but is {keep_prob}.")
    mask = sampling.bernoulli(x, _seed(Seed0, Seed1), keep_prob)
    return ops.where(ops.cast(mask, dtypes.bool_), F.div(x, keep_prob), 0), mask


def _seed(first: int, second: int) -> int | None:
    return (first << 32) + second or None


# Those that the table lacks, or has only for inference.
_OWN: dict[str, Callable[..., Any]] = {
    "Angle": F.angle,
    "Assign": F.assign,
    "AssignAdd": F.assign_add,
    "AssignSub": F.assign_sub,
    "Cast": F.cast,
    "Complex": F.complex,
    "ComplexAbs": F.abs,
    "Conj": F.conj,
    "DType": F.dtype,
    "Depend": F.depend,
    "Dropout": _dropout,
    "Imag": F.imag,
    "Partial": partial,
    "Print": F.print_,
    "Real": F.real,
    "ResizeBilinear": _from_table("ResizeBilinearV2"),
    "ScalarToTensor": F.scalar_to_tensor,
    "ScatterNd": F.scatter_nd,
    "Shape": F.shape,
    "StandardNormal": lambda shape, *, seed, seed2: F.standard_normal(shape, _seed(seed, seed2)),
    "StopGradient": stop_gradient,
    "TupleToArray": F.tuple_to_array,
    "UniformInt": lambda shape, low, high, *, seed, seed2: F.uniform(shape, low, high, _seed(seed, seed2), types.int32),
    "UniformReal": lambda shape, *, seed, seed2: F.rand(shape, seed=_seed(seed, seed2)),
    "Unique": F.unique,
}


def _class(name: str, settings: Callable[..., object]) -> type[Primitive]:
    compute = staticmethod(_OWN.get(name) or _from_table(name))
    members = {"__module__": __name__, "__signature__": inspect.signature(settings), "_mc_compute": compute}
    return type(name, (Primitive,), members)


PRIMITIVES = {name: _class(name, settings) for names, settings in SETTINGS.items() for name in names.split()}


def __getattr__(name: str) -> type[Primitive]:
    if name not in PRIMITIVES:
        raise AttributeError(name)
    return PRIMITIVES[name]
