"""Multi-head attention."""

from typing import Any

from mindcc._tensor import settings
from mindcc._tensor.dtype import DTypeLike, float32
from mindcc._tensor.neural import attention, linear
from mindcc._tensor.parameter import weights
from mindcc._tensor.tensor import Tensor
from mindcc._tracing.cell import Cell
from mindcc.nn.layer.dense import Dense
from mindcc.nn.layer.normalization import check_input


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
