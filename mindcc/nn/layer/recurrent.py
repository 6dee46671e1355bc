"""Recurrent layers, their single steps, and layers applied at each step of a sequence."""

from collections.abc import Callable, Sequence
from typing import Any, cast

from mindcc._tensor import settings
from mindcc._tensor.dtype import DTypeLike, float32
from mindcc._tensor.neural import images, recurrent
from mindcc._tensor.operation import operation
from mindcc._tensor.parameter import Parameter, ParameterTuple, weights
from mindcc._tensor.tensor import Tensor
from mindcc._tracing.cell import Cell
from mindcc.ir import ops
from mindcc.ir.formulas import rearranging
from mindcc.ir.operator import axis_index
from mindcc.nn.layer.applied import Variant

State = Tensor | Sequence[Tensor]

_NAMES = "weight_ih", "weight_hh", "bias_ih", "bias_hh"
_move_axis: Callable[..., Tensor] = operation(ops.move_axis)
_stack: Callable[..., Tensor] = operation(ops.stack)
_unstack = operation(rearranging.unstack)


class _Recurrent(Variant):
    _mc_kind: recurrent.Kind

    def __init__(self, input_size: int, hidden_size: int, has_bias: bool) -> None:
        super().__init__()
        self.input_size = settings.whole("input_size", input_size)
        self.hidden_size = settings.whole("hidden_size", hidden_size)
        self.has_bias = settings.flag("has_bias", has_bias)

    def _mc_new_layer(self, features: int, suffix: str, dtype: DTypeLike) -> list[Parameter]:
        gates = self._mc_kind.gates * self.hidden_size
        shapes = [(gates, features), (gates, self.hidden_size), *[(gates,)] * (2 * self.has_bias)]
        layer = [weights(None, shape, dtype, self.hidden_size) for shape in shapes]
        for name, parameter in zip(_NAMES, layer, strict=False):
            parameter.name = name + suffix
        return layer

    def extend_repr(self) -> str:
        return f"input_size={self.input_size}, hidden_size={self.hidden_size}"


class _Stack(_Recurrent):
    """Layers of one kind, each in one or two directions."""

    def __init__(
        self,
        input_size: int,
        hidden_size: int,
        num_layers: int = 1,
        has_bias: bool = True,
        batch_first: bool = False,
        dropout: float = 0.0,
        bidirectional: bool = False,
        dtype: DTypeLike = float32,
    ) -> None:
        super().__init__(input_size, hidden_size, has_bias)
        self.num_layers, self.dropout = settings.whole("num_layers", num_layers), settings.share("dropout", dropout)
        self.batch_first = settings.flag("batch_first", batch_first)
        self.bidirectional = settings.flag("bidirectional", bidirectional)
        directions = ("", "_reverse")[: 1 + bidirectional]
        layers = [
            self._mc_new_layer(hidden_size * len(directions) if depth else input_size, f"_l{depth}{direction}", dtype)
            for depth in range(num_layers)
            for direction in directions
        ]
        self.__layers = [[parameter.name for parameter in layer] for layer in layers]
        self.w_ih_list, self.w_hh_list, self.b_ih_list, self.b_hh_list = (
            ParameterTuple(layer[at] for layer in layers if at < len(layer)) for at in range(4)
        )

    def construct(self, x: Tensor, hx: State | None = None, seq_length: Tensor | None = None) -> tuple[Tensor, Any]:
        """The last layer's outputs, and the last states of all layers. They start from `hx`, or from zeros.

        From its `seq_length` on, a sequence keeps its states and gives zeros.
        """
        layers = [tuple(getattr(self, name) for name in names) for names in self.__layers]
        dropout = self.dropout if self.training else 0
        options = self._mc_kind, 1 + self.bidirectional, self.batch_first, dropout
        return cast(tuple[Tensor, Any], recurrent.run_layers(x, hx, seq_length, layers, *options))


class LSTM(_Stack, kind=recurrent.LSTM):
    """Layers of long short-term memory over [time, batch, features]. The state is a pair: hidden, then cell."""


class GRU(_Stack, kind=recurrent.GRU):
    """Layers of gated recurrent units over [time, batch, features]."""


class RNN(_Stack):
    """Layers of `h = tanh(dense(x) + dense(h))`, or with "relu". The other arguments are those of `GRU`."""

    def __init__(self, *args: Any, nonlinearity: str = "tanh", **kwargs: Any) -> None:
        self._mc_kind = _simple(nonlinearity)
        super().__init__(*args, **kwargs)


class _Step(_Recurrent):
    def __init__(self, input_size: int, hidden_size: int, has_bias: bool = True, dtype: DTypeLike = float32) -> None:
        super().__init__(input_size, hidden_size, has_bias)
        self.bias_ih = self.bias_hh = None
        for parameter in self._mc_new_layer(input_size, "", dtype):
            setattr(self, parameter.name, parameter)

    def construct(self, x: Tensor, hx: State | None = None) -> Any:
        """The state after `x`, which is [batch, features]. It starts from `hx`, or from zeros."""
        layer = tuple(getattr(self, name) for name in _NAMES[: 4 if self.has_bias else 2])
        return recurrent.run_step(x, hx, layer, self._mc_kind)


class LSTMCell(_Step, kind=recurrent.LSTM):
    """One step of one `LSTM` layer."""


class GRUCell(_Step, kind=recurrent.GRU):
    """One step of one `GRU` layer."""


class RNNCell(_Step):
    """One step of one `RNN` layer."""

    def __init__(
        self,
        input_size: int,
        hidden_size: int,
        has_bias: bool = True,
        nonlinearity: str = "tanh",
        dtype: DTypeLike = float32,
    ) -> None:
        self._mc_kind = _simple(nonlinearity)
        super().__init__(input_size, hidden_size, has_bias, dtype)


class TimeDistributed(Cell):
    """Applies `layer` at each position of `time_axis`: in turn, or at once with that axis merged into another.

    Without `reshape_with_axis`, it is unrolled.
    """

    def __init__(self, layer: Callable[..., Any], time_axis: int, reshape_with_axis: int | None = None) -> None:
        super().__init__()
        self.layer, self.time_axis, self.reshape_with_axis = layer, time_axis, reshape_with_axis

    def construct(self, inputs: Tensor) -> Tensor:
        time = axis_index(self.time_axis, inputs.ndim)
        if self.reshape_with_axis is None:
            return _stack([self.layer(step) for step in _unstack(inputs, time)], time)
        other = axis_index(self.reshape_with_axis, inputs.ndim)
        if other == time:
            settings.reject("`reshape_with_axis` must differ from `time_axis`.")
        merged = other - (time < other)
        outputs = self.layer(images.flatten(_move_axis(inputs, time, merged + 1), merged, merged + 1))
        return _move_axis(images.unflatten(outputs, merged, (-1, inputs.shape[time])), merged + 1, time)


def _simple(nonlinearity: str) -> recurrent.Kind:
    return recurrent.RNN[settings.choice("nonlinearity", nonlinearity, recurrent.RNN)]
