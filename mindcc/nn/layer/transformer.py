"""The layers of a transformer, and stacks of them."""

import copy
from collections.abc import Callable
from typing import Any, ClassVar, cast

from mindcc._tensor import settings
from mindcc._tensor.dtype import DTypeLike, float32
from mindcc._tensor.initializers import initializer
from mindcc._tensor.neural import activations
from mindcc._tensor.tensor import Tensor
from mindcc._tracing.cell import Cell
from mindcc.nn.layer.applied import Variant
from mindcc.nn.layer.attention import MultiheadAttention
from mindcc.nn.layer.containers import CellList
from mindcc.nn.layer.dense import Dense
from mindcc.nn.layer.dropout import Dropout
from mindcc.nn.layer.normalization import LayerNorm

Mask = Tensor | None


class _Layer(Variant):
    _mc_attentions: ClassVar[tuple[str, ...]]

    def __init__(
        self,
        d_model: int,
        nhead: int,
        dim_feedforward: int = 2048,
        dropout: float = 0.1,
        activation: str | Callable[..., Any] = "relu",
        layer_norm_eps: float = 1e-5,
        batch_first: bool = False,
        norm_first: bool = False,
        dtype: DTypeLike = float32,
    ) -> None:
        super().__init__()
        self.d_model, self.nhead, self.batch_first, self.norm_first = d_model, nhead, batch_first, norm_first
        for name in self._mc_attentions:
            setattr(self, name, MultiheadAttention(d_model, nhead, dropout, batch_first=batch_first, dtype=dtype))
        self.dense1, self.dropout = Dense(d_model, dim_feedforward, dtype=dtype), Dropout(p=dropout)
        self.dense2 = Dense(dim_feedforward, d_model, dtype=dtype)
        blocks = range(1, len(self._mc_attentions) + 2)
        for block in blocks:
            setattr(self, f"norm{block}", LayerNorm((d_model,), epsilon=layer_norm_eps, dtype=dtype))
        for block in blocks:
            setattr(self, f"dropout{block}", Dropout(p=dropout))
        self.activation = (
            activation if callable(activation) else settings.choice("activation", activation, ("relu", "gelu"))
        )

    def _mc_residual(self, x: Tensor, block: Callable[[Tensor], Tensor], norm: LayerNorm, dropout: Dropout) -> Tensor:
        return x + dropout(block(norm(x))) if self.norm_first else norm(x + dropout(block(x)))

    def _mc_self_attention(self, x: Tensor, mask: Mask, padding: Mask) -> Tensor:
        return self._mc_residual(
            x, lambda h: self.self_attn(h, h, h, padding, False, mask)[0], self.norm1, self.dropout1
        )

    def _mc_feed_forward(self, x: Tensor) -> Tensor:
        activation = getattr(activations, self.activation) if isinstance(self.activation, str) else self.activation
        return self.dense2(self.dropout(activation(self.dense1(x))))


class TransformerEncoderLayer(_Layer, attentions=("self_attn",)):
    """Self-attention and two dense layers, as two residual blocks. The norms come last, unless `norm_first`."""

    def construct(self, src: Tensor, src_mask: Mask = None, src_key_padding_mask: Mask = None) -> Tensor:
        x = self._mc_self_attention(src, src_mask, src_key_padding_mask)
        return self._mc_residual(x, self._mc_feed_forward, self.norm2, self.dropout2)


class TransformerDecoderLayer(_Layer, attentions=("self_attn", "multihead_attn")):
    """A `TransformerEncoderLayer` with a further block in the middle, which attends to `memory`."""

    def construct(
        self,
        tgt: Tensor,
        memory: Tensor,
        tgt_mask: Mask = None,
        memory_mask: Mask = None,
        tgt_key_padding_mask: Mask = None,
        memory_key_padding_mask: Mask = None,
    ) -> Tensor:
        def recall(x: Any) -> Any:
            return self.multihead_attn(x, memory, memory, memory_key_padding_mask, False, memory_mask)[0]

        x = self._mc_self_attention(tgt, tgt_mask, tgt_key_padding_mask)
        x = self._mc_residual(x, recall, self.norm2, self.dropout2)
        return self._mc_residual(x, self._mc_feed_forward, self.norm3, self.dropout3)


class _Stack(Cell):
    """Each layer is a copy of the one given, with parameters of its own."""

    def __init__(self, layer: Cell, num_layers: int, norm: Cell | None) -> None:
        super().__init__()
        self.num_layers = settings.whole("num_layers", num_layers, 0)
        self.layers, self.norm = CellList([copy.deepcopy(layer) for _ in range(num_layers)]), norm

    def _mc_through(self, x: Tensor, *context: Any) -> Tensor:
        for layer in self.layers:
            x = layer(x, *context)
        return x if self.norm is None else self.norm(x)


class TransformerEncoder(_Stack):
    """`num_layers` copies of `encoder_layer`, which start with equal weights, and then `norm`."""

    def __init__(self, encoder_layer: Cell, num_layers: int, norm: Cell | None = None) -> None:
        super().__init__(encoder_layer, num_layers, norm)

    def construct(self, src: Tensor, src_mask: Mask = None, src_key_padding_mask: Mask = None) -> Tensor:
        return self._mc_through(src, src_mask, src_key_padding_mask)


class TransformerDecoder(_Stack):
    """`num_layers` copies of `decoder_layer`, which start with equal weights, and then `norm`."""

    def __init__(self, decoder_layer: Cell, num_layers: int, norm: Cell | None = None) -> None:
        super().__init__(decoder_layer, num_layers, norm)

    def construct(
        self,
        tgt: Tensor,
        memory: Tensor,
        tgt_mask: Mask = None,
        memory_mask: Mask = None,
        tgt_key_padding_mask: Mask = None,
        memory_key_padding_mask: Mask = None,
    ) -> Tensor:
        return self._mc_through(tgt, memory, tgt_mask, memory_mask, tgt_key_padding_mask, memory_key_padding_mask)


class Transformer(Cell):
    """An encoder and a decoder. All their matrices are drawn anew, from Xavier's uniform distribution."""

    def __init__(
        self,
        d_model: int = 512,
        nhead: int = 8,
        num_encoder_layers: int = 6,
        num_decoder_layers: int = 6,
        dim_feedforward: int = 2048,
        dropout: float = 0.1,
        activation: str | Callable[..., Any] = "relu",
        custom_encoder: Cell | None = None,
        custom_decoder: Cell | None = None,
        layer_norm_eps: float = 1e-5,
        batch_first: bool = False,
        norm_first: bool = False,
        dtype: DTypeLike = float32,
    ) -> None:
        super().__init__()
        self.d_model, self.nhead, self.batch_first = d_model, nhead, batch_first

        def stack(kind: Any, layer: type[_Layer], count: int) -> Any:
            first = layer(
                d_model, nhead, dim_feedforward, dropout, activation, layer_norm_eps, batch_first, norm_first, dtype
            )
            return kind(first, count, LayerNorm((d_model,), epsilon=layer_norm_eps, dtype=dtype))

        self.encoder = custom_encoder or stack(TransformerEncoder, TransformerEncoderLayer, num_encoder_layers)
        self.decoder = custom_decoder or stack(TransformerDecoder, TransformerDecoderLayer, num_decoder_layers)
        for parameter in self.get_parameters():
            if parameter.ndim > 1:
                parameter.set_data(initializer("xavier_uniform", parameter.shape, parameter.dtype))

    def construct(
        self,
        src: Tensor,
        tgt: Tensor,
        src_mask: Mask = None,
        tgt_mask: Mask = None,
        memory_mask: Mask = None,
        src_key_padding_mask: Mask = None,
        tgt_key_padding_mask: Mask = None,
        memory_key_padding_mask: Mask = None,
    ) -> Tensor:
        memory = self.encoder(src, src_mask, src_key_padding_mask)
        masks = tgt_mask, memory_mask, tgt_key_padding_mask, memory_key_padding_mask
        return cast(Tensor, self.decoder(tgt, memory, *masks))
