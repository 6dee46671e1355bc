"""Dense layers and embeddings."""

from collections.abc import Callable
from typing import Any

from mindcc._tensor import settings
from mindcc._tensor.dtype import DTypeLike, float32
from mindcc._tensor.initializers import Init
from mindcc._tensor.neural import linear, normalization
from mindcc._tensor.parameter import IfAskedFor, Parameter, weights
from mindcc._tensor.tensor import Tensor
from mindcc._tracing.cell import Cell
from mindcc.ir.ops.markers import watch
from mindcc.nn.layer.activations import get_activation


class Dense(Cell):
    """`activation(x @ weight.T + bias)`."""

    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        weight_init: Init | None = None,
        bias_init: Init | None = None,
        has_bias: bool = True,
        activation: str | Callable[..., Any] | None = None,
        dtype: DTypeLike | None = float32,
    ) -> None:
        super().__init__()
        self.in_channels = settings.whole("in_channels", in_channels)
        self.out_channels = settings.whole("out_channels", out_channels)
        self.has_bias = settings.flag("has_bias", has_bias)
        self.weight = weights(weight_init, (out_channels, in_channels), dtype, in_channels)
        self.bias: IfAskedFor = weights(bias_init, (out_channels,), dtype, in_channels) if has_bias else None
        self.activation = activation if callable(activation) else get_activation(activation)

    def construct(self, x: Tensor) -> Tensor:
        x = linear.project(x, self.weight)
        x = x if self.bias is None else linear.add_bias(x, self.bias, -1)
        return x if self.activation is None else self.activation(x)

    def extend_repr(self) -> str:
        return f"input_channels={self.in_channels}, output_channels={self.out_channels}, has_bias={self.has_bias}"


class Linear(Dense):
    """`Dense`, with PyTorch's arguments."""

    def __init__(
        self,
        in_features: int,
        out_features: int,
        bias: bool = True,
        weight_init: Init | None = None,
        bias_init: Init | None = None,
        dtype: DTypeLike | None = None,
    ) -> None:
        super().__init__(in_features, out_features, weight_init, bias_init, bias, dtype=dtype)
        self.in_features, self.out_features = in_features, out_features


class BiDense(Cell):
    """The bilinear layer: output `i` is `input1 @ weight[i] @ input2 + bias[i]`."""

    def __init__(
        self,
        in1_channels: int,
        in2_channels: int,
        out_channels: int,
        weight_init: Init | None = None,
        bias_init: Init | None = None,
        has_bias: bool = True,
        dtype: DTypeLike = float32,
    ) -> None:
        super().__init__()
        self.in1_channels = settings.whole("in1_channels", in1_channels)
        self.in2_channels = settings.whole("in2_channels", in2_channels)
        self.out_channels = settings.whole("out_channels", out_channels)
        self.has_bias = settings.flag("has_bias", has_bias)
        self.weight = weights(weight_init, (out_channels, in1_channels, in2_channels), dtype, in1_channels)
        self.bias: IfAskedFor = weights(bias_init, (out_channels,), dtype, in1_channels) if has_bias else None

    def construct(self, input1: Tensor, input2: Tensor) -> Tensor:
        return linear.bidense(input1, input2, self.weight, self.bias)


class Embedding(Cell):
    """Looks up rows of `embedding_table`. The row `padding_idx` starts at zero, but is trained like any other.

    `use_one_hot` chooses between two ways to the same result, and so changes nothing here.
    """

    def __init__(
        self,
        vocab_size: int,
        embedding_size: int,
        use_one_hot: bool = False,
        embedding_table: Init = "normal",
        dtype: DTypeLike = float32,
        padding_idx: int | None = None,
    ) -> None:
        super().__init__()
        self.vocab_size = settings.whole("vocab_size", vocab_size)
        self.embedding_size = settings.whole("embedding_size", embedding_size)
        self.use_one_hot, self.padding_idx, self.dtype = settings.flag("use_one_hot", use_one_hot), padding_idx, dtype
        self.embedding_table = weights(embedding_table, (vocab_size, embedding_size), dtype)
        if padding_idx is not None:
            clear_row(self.embedding_table, padding_idx)

    def construct(self, ids: Tensor) -> Tensor:
        return linear.embedding(ids, self.embedding_table)

    def extend_repr(self) -> str:
        return f"vocab_size={self.vocab_size}, embedding_size={self.embedding_size}"


class EmbeddingLookup(Cell):
    """An `Embedding` whose table has a `RowTensor` for its gradient, if `sparse`: one row for each lookup.

    It has all rows if the table is also used in another way, inside a captured loop or branch, or for a single index.
    Optimizers accept it, but update densely; `ops.scatter_add` makes a sparse update.
    """

    def __init__(
        self,
        vocab_size: int,
        embedding_size: int,
        param_init: Init = "normal",
        target: str = "CPU",
        slice_mode: str = "batch_slice",
        manual_shapes: None = None,
        max_norm: float | None = None,
        sparse: bool = True,
        dtype: DTypeLike = float32,
    ) -> None:
        """Both targets mean the one device that runs the model."""
        super().__init__()
        settings.choice("target", target, ("CPU", "DEVICE"))
        settings.only("slice_mode", slice_mode, "batch_slice")
        settings.only("manual_shapes", manual_shapes, None)
        self.max_norm = None if max_norm is None else settings.positive("max_norm", max_norm)
        self.vocab_size = settings.whole("vocab_size", vocab_size)
        self.embedding_size = settings.whole("embedding_size", embedding_size)
        self.embedding_table = weights(param_init, (vocab_size, embedding_size), dtype)
        self.embedding_table._has_row_gradient = settings.flag("sparse", sparse)

    def construct(self, indices: Tensor) -> Tensor:
        # Watched, the indices keep the gradient a graph, from which its rows can be read, even in an eager call.
        rows = linear.embedding(Tensor._of(watch(Tensor(indices)._value)), self.embedding_table)
        return rows if self.max_norm is None else normalization.clip_by_norm(rows, self.max_norm, -1)


def clear_row(table: Parameter, padding_idx: int) -> None:
    rows = table._array().copy()
    settings.number("padding_idx", padding_idx, -len(rows), len(rows) - 1)
    rows[padding_idx] = 0
    table.set_data(rows)
