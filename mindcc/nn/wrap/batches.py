"""Cells that run a network on consecutive pieces of a batch, and return the sum of its outputs."""

import operator
from collections.abc import Callable
from functools import partial, reduce
from typing import Any

from mindcc._parallel import context
from mindcc._parallel.comparing import compare_batches
from mindcc._tensor import settings as check
from mindcc._tensor import trees
from mindcc._tensor.tensor import Tensor
from mindcc._tracing.cell import Cell
from mindcc._tracing.tape import traceable
from mindcc.ir import ops
from mindcc.ir.errors import ShapeError
from mindcc.nn.wrap import pipeline


class _InPieces(Cell):
    def __init__(self, network: Callable[..., Any], count: int) -> None:
        super().__init__(auto_prefix=False)
        self.network, self._mc_count = network, count

    def construct(self, *inputs: Any) -> Any:
        results = [trees.flatten(traceable(self.network)(*piece)) for piece in self._mc_pieces(inputs)]
        columns = zip(*(leaves for leaves, _ in results), strict=True)
        return trees.unflatten(results[0][1], [reduce(operator.add, column) for column in columns])

    def _mc_pieces(self, inputs: Any) -> list[Any]:
        return [trees.map_leaves(partial(self.__piece, at), inputs) for at in range(self._mc_count)]

    def __piece(self, at: int, whole: Any) -> Any:
        if not isinstance(whole, Tensor) or whole.ndim == 0:
            return whole
        if whole.shape[0] % self._mc_count != 0:
            raise ShapeError(
                f"A batch of {whole.shape[0]} cannot be cut into {self._mc_count} equal pieces. "
                "Change either number, or drop the last, short batch."
            )
        length = whole.shape[0] // self._mc_count
        return Tensor._of(ops.narrow(whole._value, 0, at * length, length))


class GradAccumulationCell(_InPieces):
    """Sums, and does not average, the outputs of `network` for `micro_size` pieces of the batch."""

    def __init__(self, network: Callable[..., Any], micro_size: int) -> None:
        super().__init__(network, check.whole("micro_size", micro_size))


class MicroBatchInterleaved(_InPieces):
    """On one device, the same as `GradAccumulationCell`."""

    def __init__(self, network: Callable[..., Any], interleave_num: int = 2) -> None:
        super().__init__(network, check.whole("interleave_num", interleave_num))


class PipelineCell(_InPieces):
    """`GradAccumulationCell`, where each of the `pipeline_stages` runs the cells that have its `pipeline_stage`.

    `stage_config` sets that attribute, by the cells' paths within `network`.
    """

    def __init__(
        self,
        network: Callable[..., Any],
        micro_size: int,
        stage_config: dict[str, int] | None = None,
        segment_config: None = None,
    ) -> None:
        check.only("segment_config", segment_config, None)
        super().__init__(network, check.whole("micro_size", micro_size))
        is_staged = context.stages() > 1 or stage_config
        self.__stages = (
            pipeline.place(check.instance("network", network, Cell), stage_config or {}) if is_staged else {}
        )

    def construct(self, *inputs: Any) -> Any:
        if not self.__stages:
            return super().construct(*inputs)
        compare_batches(inputs)
        return pipeline.run(self.network, self.__stages, self._mc_pieces(inputs))
