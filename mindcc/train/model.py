"""`Model`: trains, evaluates and predicts, with one compiled call for each step."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from itertools import repeat
from typing import Any

import numpy as np

from mindcc._absent import refuse_absent
from mindcc._parallel import context as parallel
from mindcc._parallel.agreement import together
from mindcc._tensor import settings as check
from mindcc._tensor.tensor import Tensor
from mindcc._tracing.cell import Cell
from mindcc.amp.build import build_train_network
from mindcc.amp.levels import LEVELS, Level, at_level
from mindcc.dataset.chunks import Row
from mindcc.dataset.dataset import Dataset
from mindcc.dataset.feed import Feed, as_tensors
from mindcc.ir.errors import ArgumentError
from mindcc.nn import metrics as _metrics
from mindcc.nn.metrics import Metric
from mindcc.nn.wrap.losses import WithEvalCell, WithLossCell
from mindcc.nn.wrap.steps import align_step
from mindcc.train.callback.audience import Audience
from mindcc.train.callback.base import Callback, Position, RunArguments, RunContext, was_skipped
from mindcc.train.scoring import Scoring
from mindcc.train.sink import Sink, compiled_call, steps_per_epoch

__all__ = ["Model"]
refuse_absent(__name__)

Callbacks = Callback | Sequence[Callback] | None


class Model:
    """A network with its loss, optimizer and metrics. A batch is the arguments of the loss cell: data, then label.

    `eval_network` replaces the network with its loss in evaluation; `eval_indexes` then says which of its results are
    the loss, the prediction and the label. `kwargs` go to `amp.build_train_network`, as `loss_scale_manager` does.

    Without `loss_fn`, the network takes the whole batch and returns its loss; without `optimizer` it is the whole step.
    `metrics` is a set of names, or a dict of `Metric` objects. Evaluation and `predict` use the network's own
    precision.
    """

    def __init__(
        self,
        network: Cell,
        loss_fn: Callable[..., Any] | None = None,
        optimizer: Cell | None = None,
        metrics: Collection[str] | Mapping[str, Metric] | None = None,
        eval_network: Cell | None = None,
        eval_indexes: Sequence[int] | None = None,
        amp_level: Level = "O0",
        boost_level: str = "O0",
        **kwargs: Any,
    ) -> None:
        self._network, self._loss_fn, self._optimizer = check.instance("network", network, Cell), loss_fn, optimizer
        self._mc_metrics, self.__manager = _metrics.by_name(metrics), kwargs.get("loss_scale_manager")
        if eval_indexes is not None and (eval_network is None or len(eval_indexes) != 3):
            raise ArgumentError("eval_indexes goes with eval_network, and has three items: loss, prediction and label.")
        if self._mc_metrics and eval_network is None and loss_fn is None:
            raise ArgumentError("To compute metrics, Model needs a loss_fn or an eval_network.")
        check.choice("amp_level", amp_level, LEVELS)
        self._train_network: Cell
        if optimizer is None:
            self._train_network = _whole_step(network, loss_fn, amp_level, boost_level, kwargs)
        else:
            self._train_network = build_train_network(network, optimizer, loss_fn, amp_level, boost_level, **kwargs)
        if eval_network is None and loss_fn is not None:
            eval_network, eval_indexes = WithEvalCell(network, loss_fn, amp_level in ("O2", "O3", "auto")), (0, 1, 2)
        self._eval_network, self._eval_indexes = eval_network, eval_indexes
        self.__sinks: dict[Cell, Sink] = {}
        self._mc_passes = 0  # so that a further call of `train` sees another order

    @property
    def train_network(self) -> Cell:
        """The cell that takes one step of training."""
        return self._train_network

    @property
    def eval_network(self) -> Cell | None:
        """The cell that evaluation runs, if there is a loss or one was given."""
        return self._eval_network

    @property
    def predict_network(self) -> Cell:
        """The network itself."""
        return self._network

    def train(
        self,
        epoch: int,
        train_dataset: Iterable[Any],
        callbacks: Callbacks = None,
        dataset_sink_mode: bool = False,
        sink_size: int = -1,
        initial_epoch: int = 0,
    ) -> None:
        """Runs the epochs after `initial_epoch`, up to `epoch`.

        With `dataset_sink_mode` an epoch has `sink_size` batches, or all, and is one step as far as callbacks see.
        """
        self.fit(epoch, train_dataset, None, 1, callbacks, dataset_sink_mode, False, sink_size, initial_epoch)

    def fit(
        self,
        epoch: int,
        train_dataset: Iterable[Any],
        valid_dataset: Iterable[Any] | None = None,
        valid_frequency: int | Sequence[int] = 1,
        callbacks: Callbacks = None,
        dataset_sink_mode: bool = False,
        valid_dataset_sink_mode: bool = False,
        sink_size: int = -1,
        initial_epoch: int = 0,
    ) -> None:
        """`train`, with an evaluation after every `valid_frequency` epochs, or after those that it lists."""
        if check.whole("initial_epoch", initial_epoch, 0) >= check.whole("epoch", epoch):
            raise ArgumentError(f"initial_epoch must be below epoch, which is {epoch}, but is {initial_epoch}.")
        validated = _chosen_epochs(valid_frequency, epoch) if valid_dataset is not None else ()
        if valid_dataset is not None:
            self.__evaluator()
        steps = steps_per_epoch(dataset_sink_mode, sink_size)
        position = self.__start(train_dataset, steps, initial_epoch)
        context = self.__training_context(train_dataset, position, epoch, dataset_sink_mode)
        args = context.original_args()
        args.update(valid_dataset=valid_dataset, list_callback=check.as_list(callbacks))
        with together(), Audience(args.list_callback, trains=True) as audience:
            audience.tell("on_train_begin", context)
            align_step(self._train_network)
            while position.epochs < epoch and not context.get_stop_requested():
                self.__train_epoch(audience, context, position)
                if args.cur_epoch_num in validated and not context._is_interrupted:
                    args.metrics, losses = self.__evaluate(audience, valid_dataset, valid_dataset_sink_mode, context)
                    args.eval_results = args.metrics | ({"eval_loss": float(np.mean(losses))} if losses else {})
                audience.tell("on_train_epoch_end", context)
                args.pop("metrics", None)
                args.pop("eval_results", None)
            self._mc_passes = position.feed.passes + bool(position.feed.taken)
            audience.tell("on_train_end", context)

    def eval(
        self, valid_dataset: Iterable[Any], callbacks: Callbacks = None, dataset_sink_mode: bool = False
    ) -> dict[str, Any]:
        """The result of each metric, by name."""
        if not self._mc_metrics:
            raise ArgumentError('This Model has no metrics to evaluate. Give it some, as in metrics={"accuracy"}.')
        with Audience(check.as_list(callbacks), trains=False) as audience:
            return self.__evaluate(audience, valid_dataset, dataset_sink_mode)[0]

    def predict(self, *predict_data: Any) -> Any:
        """Takes the network out of training, and calls it compiled."""
        return compiled_call(self._network.set_train(False))(*predict_data)

    def __start(self, dataset: Iterable[Any], steps: int, initial_epoch: int) -> Position:
        position = Position(Feed(dataset, is_for_loss=self._loss_fn is not None), steps, initial_epoch)
        feed, length = position.feed, position.epoch_length
        if length and isinstance(dataset, Dataset) and (done := dataset.get_init_step()):
            position.steps = done
            position.epochs, position.steps_in_epoch = max(divmod(done, length), (initial_epoch, 0))
        if not (position.epochs or position.steps_in_epoch):
            feed.move_to(feed.seed, self._mc_passes, 0)
        elif length and feed.size:
            feed.move_to(feed.seed, *divmod(position.epochs * length + position.steps_in_epoch, feed.size))
        return position

    def __training_context(self, dataset: object, position: Position, last_epoch: int, is_sunk: bool) -> RunContext:
        args = RunArguments(
            mode="train",
            epoch_num=last_epoch - position.epochs,
            batch_num=position.epoch_length,
            cur_epoch_num=position.epochs,
            cur_step_num=position.steps,
            initial_step=position.steps,
            net_outputs=None,
            train_dataset=dataset,
            train_dataset_element=None,
            network=self._network,
            train_network=self._train_network,
            optimizer=getattr(self._train_network, "optimizer", None) if self._optimizer is None else self._optimizer,
            loss_fn=self._loss_fn,
            metric_fns=self._mc_metrics,
            loss_scale_mananger=self.__manager,  # MindSpore's spelling
            dataset_sink_mode=is_sunk,
            parallel_mode=parallel.setting("parallel_mode"),
            device_number=len(parallel.everyone()),
            latest_ckpt_file=None,
            last_save_ckpt_step=None,
        )
        return RunContext(args, position)

    def __train_epoch(self, audience: Audience, context: RunContext, position: Position) -> None:
        args, cell = context.original_args(), self._train_network.set_train()
        args.update(cur_epoch_num=position.epochs + 1, cur_step_num=position.steps)
        args.cur_step_in_epoch = position.steps_in_epoch
        manager = self.__manager if self.__manager and self.__manager.get_drop_overflow_update() else None
        audience.tell("on_train_epoch_begin", context)

        def count_step(batch: list[Tensor]) -> None:
            position.steps, position.steps_in_epoch = position.steps + 1, position.steps_in_epoch + 1
            args.update(cur_step_num=position.steps, cur_step_in_epoch=position.steps_in_epoch)
            args.train_dataset_element = batch

        def take_result(result: Any) -> None:
            args.net_outputs = result
            if manager is not None:
                manager.update_loss_scale(was_skipped(result))

        if args.dataset_sink_mode:
            audience.tell("on_train_step_begin", context)
            for batch, result in self.__sunk(cell.set_train(), position.rest_of_epoch()):
                count_step([Tensor._over(column) for column in batch])
                take_result(result)
            audience.tell("on_train_step_end", context)
        else:
            step = compiled_call(cell)
            for batch in position.rest_of_epoch():
                count_step(as_tensors(batch))
                audience.tell("on_train_step_begin", context)
                if not self._network.training:  # a callback has evaluated
                    cell.set_train()
                take_result(step(*args.train_dataset_element))
                audience.tell("on_train_step_end", context)
                if context.get_stop_requested():
                    return
        position.epochs, position.steps_in_epoch = position.epochs + 1, 0

    def __evaluate(
        self, audience: Audience, dataset: Any, is_sunk: bool, training: RunContext | None = None
    ) -> tuple[dict[str, Any], list[float]]:
        """The metrics, and the loss of each batch where that is known."""
        cell = self.__evaluator().set_train(False)
        feed = Feed(dataset, is_for_loss=type(cell) is WithEvalCell)
        args = RunArguments(training.original_args() if training else {})
        args.update(mode="eval", batch_num=feed.size, cur_step_num=0, net_outputs=None, valid_dataset=dataset)
        args.update(
            network=self._network, eval_network=cell, dataset_sink_mode=is_sunk, list_callback=audience.callbacks
        )
        context = RunContext(args, training=training)
        scoring = Scoring(self._mc_metrics, self._eval_indexes)
        audience.tell("on_eval_begin", context)
        audience.tell("on_eval_epoch_begin", context)
        batches = feed.rest_of_pass()
        with scoring.one_pass():
            for batch, result in self.__sunk(cell, batches) if is_sunk else zip(batches, repeat(None)):
                args.update(cur_step_num=args.cur_step_num + 1, eval_dataset_element=as_tensors(batch))
                audience.tell("on_eval_step_begin", context)
                args.net_outputs = result if is_sunk else compiled_call(cell)(*args.eval_dataset_element)
                scoring.update(check.as_list(args.net_outputs))
                audience.tell("on_eval_step_end", context)
                if context.get_stop_requested():
                    break
        audience.tell("on_eval_epoch_end", context)
        args.metrics = {name: metric.eval() for name, metric in self._mc_metrics.items()}
        audience.tell("on_eval_end", context)
        return args.metrics, scoring.losses

    def __sunk(self, cell: Cell, batches: Iterable[Row]) -> Iterator[tuple[Row, Any]]:
        return self.__sinks.setdefault(cell, Sink(cell)).run(batches)

    def __evaluator(self) -> Cell:
        if self._eval_network is None:
            raise ArgumentError("To evaluate, Model needs a loss_fn or an eval_network.")
        return self._eval_network


def _whole_step(network: Cell, loss_fn: Any, amp_level: str, boost_level: str, overrides: dict[str, Any]) -> Cell:
    """Without an optimizer, the network is taken to be a whole step already."""
    options = {**overrides, "boost_level": None if boost_level == "O0" else boost_level}
    if asked := [name for name, value in options.items() if value is not None]:
        raise ArgumentError(f"Model can use {asked[0]} only with an optimizer. Pass one, or leave that out.")
    network = at_level(network, amp_level)
    return network if loss_fn is None else WithLossCell(network, loss_fn)


def _chosen_epochs(frequency: int | Sequence[int], last: int) -> Collection[int]:
    if isinstance(frequency, list | tuple):
        return [check.whole("An epoch in valid_frequency", epoch) for epoch in frequency]
    return range(0, last + 1, check.whole("valid_frequency", frequency))
