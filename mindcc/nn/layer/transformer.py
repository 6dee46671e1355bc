"""Multi-head attention, the layers of a transformer, and stacks of them."""

import copy
from collections.abc import Callable
from typing import Any, ClassVar, cast

from mindcc._tensor import settings
from mindcc._tensor.dtype import DTypeLike, float32
from mindcc._tensor.initializers import initializer
from mindcc._tensor.neural import activations, attention, linear
from mindcc._tensor.parameter import weights
from mindcc._tensor.tensor import Tensor
from mindcc._tracing.cell import Cell
from mindcc.nn.layer.applied import Variant
from mindcc.nn.layer.containers import CellList
from mindcc.nn.layer.dense import Dense
from mindcc.nn.layer.dropout import Dropout
from mindcc.nn.layer.normalization import LayerNorm, check_input

Mask = Tensor | None


class MultiheadAttention(Cell):
    """Attention in `num_heads` heads, over [length, batch, features] unless `batch_first`.

    True in a mask forbids attention, and a float mask is added to the scores.
    """

    def __init__(
        self,
        embed_dim: int,
        num_heads: int,
        dropout: float = 0.0,
        has_bias: bool = True,
        add_bias_kv: bool = False,
        add_zero_attn: bool = False,
        kdim: int | None = None,
        vdim: int | None = None,
        batch_first: bool = False,
        dtype: DTypeLike = float32,
    ) -> None:
        super().__init__()
        self.embed_dim, self.num_heads = settings.whole("embed_dim", embed_dim), settings.whole("num_heads", num_heads)
        self.head_dim = settings.divisible("embed_dim", embed_dim, "num_heads", num_heads)
        self.kdim, self.vdim = kdim or embed_dim, vdim or embed_dim
        self.dropout, self.add_zero_attn = settings.share("dropout", dropout), add_zero_attn
        self.batch_first = settings.flag("batch_first", batch_first)
        is_joint = self.kdim == self.vdim == embed_dim
        self.q_proj_weight, self.k_proj_weight, self.v_proj_weight = (
            None if is_joint else weights("xavier_uniform", (embed_dim, features), dtype)
            for features in (embed_dim, self.kdim, self.vdim)
        )
        self.in_proj_weight = weights("xavier_uniform", (3 * embed_dim, embed_dim), dtype) if is_joint else None
        self.in_proj_bias = weights("zeros", (3 * embed_dim,), dtype) if has_bias else None
        self.out_proj = Dense(embed_dim, embed_dim, has_bias=has_bias, dtype=dtype)
        self.bias_k, self.bias_v = (
            weights("xavier_normal", (1, 1, embed_dim), dtype) if add_bias_kv else None for _ in range(2)
        )

    def construct(
        self,
        query: Tensor,
        key: Tensor,
        value: Tensor,
        key_padding_mask: Tensor | None = None,
        need_weights: bool = True,
        attn_mask: Tensor | None = None,
        average_attn_weights: bool = True,
    ) -> tuple[Tensor, ...]:
        """A tuple of the output and, only with `need_weights`, the weights."""
        check_input(self, query, 2, 3)
        for x in key, value:
            check_input(self, x, query.ndim)
        joined, shares = attention.attend_by_heads(
            self.__projections(query, key, value),
            self.num_heads,
            self.batch_first,
            None if self.bias_k is None else (self.bias_k, self.bias_v),
            self.add_zero_attn,
            attn_mask,
            key_padding_mask,
            self.dropout if self.training else 0,
        )
        if not need_weights:
            return (self.out_proj(joined),)
        return self.out_proj(joined), attention.mean_of_heads(shares) if average_attn_weights else shares

    def __projections(self, query: Tensor, key: Tensor, value: Tensor) -> list[Any]:
        joint, bias = self.in_proj_weight, self.in_proj_bias
        if joint is not None and query is key is value:
            return [linear.add_bias(linear.project(query, joint), bias, -1)]
        parts = (
            (self.q_proj_weight, self.k_proj_weight, self.v_proj_weight) if joint is None else attention.thirds(joint)
        )
        biases = (None,) * 3 if bias is None else attention.thirds(bias)
        return [
            linear.add_bias(linear.project(x, weight), shift, -1)
            for x, weight, shift in zip((query, key, value), parts, biases, strict=True)
        ]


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
