"""A user's subclass may have any private names of its own."""

import importlib
import inspect
import re

import pytest
from promises.surface import public_modules

import mindcc as ms
from mindcc import amp, nn, ops, train
from mindcc.common.initializer import Initializer
from mindcc.dataset import Dataset, transforms
from mindcc.experimental import optim

ROOTS = (
    *(nn.Cell, train.Callback, train.Metric, train.Model, optim.lr_scheduler.LRScheduler, Initializer, ops.Primitive),
    *(amp.LossScaler, amp.LossScaleManager, Dataset, transforms.TypeCast.__base__),
)
# MindSpore has these too, with the same meaning, and its users' code reads or overrides them.
MINDSPORES = """_cells _params _backbone _network _loss_fn _optimizer _train_network _eval_network _eval_indexes _param
    _parameters _convert_data _indexes _initialize _kwargs _last_lr
    _grad_sparse_indices_deduplicate _is_dynamic_lr_or_weight_decay
    _grad_accumulation _accumulation_step _max_accumulation_step"""


def is_plain_private(name):
    return re.fullmatch(r"_(?!mc_|abc_)[a-z]\w*", name) and name not in MINDSPORES.split()


def test_no_class_to_derive_from_has_a_plain_private_name():
    modules = map(importlib.import_module, public_modules())
    public = (getattr(module, name) for module in modules for name in getattr(module, "__all__", ()))
    classes = {base for x in public if inspect.isclass(x) and issubclass(x, ROOTS) for base in x.__mro__}
    assert len(classes) > 300
    for cls in (x for x in classes if x.__module__.startswith("mindcc")):
        functions = filter(inspect.isfunction, vars(cls).values())
        sources = "".join(inspect.getsource(x) for x in functions if x.__code__.co_filename.endswith(".py"))
        names = {*vars(cls), *re.findall(r'(?:\bself\.|vars\(self\)\[")(\w+)', sources)}
        assert not [*filter(is_plain_private, names)], cls


def test_nor_has_a_step():
    net = nn.Dense(2, 1)
    step = amp.build_train_network(net, nn.Adam(net.trainable_params(), [0.1]), nn.MSELoss(), "O2")
    step(ops.ones((1, 2)), ops.ones((1, 1)))
    assert not [name for _, cell in step.cells_and_names() for name in vars(cell) if is_plain_private(name)]


@pytest.mark.parametrize("wrap", [lambda cell: cell, ms.jit], ids=["eager", "jit"])
def test_a_cell_with_our_former_names(wrap):
    class Own(nn.Dense):
        def __init__(self):
            super().__init__(2, 2, "ones", "zeros")
            self._version, self._training, self._path = "1.0", None, 3

        def _run(self, x):
            return x * self._path

        def _forward(self, x):
            return x + 1

        def construct(self, x):
            return self._forward(self._run(super().construct(x)))

    cell = Own().set_train()
    assert wrap(cell)(ms.Tensor([[1.0, 2.0]])).tolist() == [[10, 10]]
    assert (cell._version, cell._training, cell.training) == ("1.0", None, True)


def test_private_parameters_keep_their_names_in_checkpoints():
    holder = nn.SequentialCell({"queue": nn.TensorsQueue(ms.float32, [(1,)], 1)})
    assert {"queue._first", "queue._count", "queue._room"} < set(holder.parameters_dict())


def test_a_tensor_refuses_to_share_its_private_names():
    class Tagged(ms.Parameter):
        def tag(self):
            self._tag = 1

    assert Tagged([1.0]).tolist() == [1]
    with pytest.raises(ms.Error, match="'_version'"):

        class Versioned(ms.Parameter):
            def bump(self):
                self._version = "2"
