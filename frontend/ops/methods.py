"""The methods and operators of `Tensor`, by name."""

from mindcc.frontend.ops.functional import F
from mindcc.frontend.ops.namespace import Namespace, run
from mindcc.frontend.ops.subscripts import get_item, set_item

METHODS = Namespace(F)
METHODS.alias(astype="cast", to="cast", view="reshape", max="amax", min="amin", clone="copy")
METHODS.alias(__neg__="neg", __abs__="abs", __pos__="copy", __invert__="invert")
METHODS.define(
    mean=lambda x, axis=None, keep_dims=False: run("ReduceMean", x, axis, keep_dims),
    flatten=lambda x, start_dim=0, end_dim=-1: run("FlattenExt", x, start_dim, end_dim),
)
METHODS.update(__getitem__=get_item, __setitem__=set_item)
for _name, _function in {
    "truediv": "div", "floordiv": "floor_divide", "mod": "remainder", "and": "bitwise_and", "or": "bitwise_or",
    "xor": "bitwise_xor", **{name: name for name in "add sub mul pow matmul eq ne lt le gt ge".split()},
}.items():  # fmt: skip
    METHODS[f"__{_name}__"] = F[_function]
    METHODS[f"__r{_name}__"] = (lambda f: lambda x, y: f(y, x))(F[_function])
