"""Tensors, and the functions over them.

A `Tensor` is a mutable box around an immutable `ir.Value`. An `@operation` is written over values, and takes and
returns tensors. Outside any `Scope` all values are constants, so `bind` computes each result at once: that is eager
mode. Inside one (`jit`, `grad`, a captured branch or loop) the same code builds a graph, and writes to older tensors
are held back.

| Module | Its job |
|---|---|
| `dtype`, `tensor`, `parameter` | What users hold |
| `conversion`, `initializers`, `random` | The elements of a new tensor: from plain data, by a rule, or drawn |
| `complex`, `sparse` | Complex and sparse tensors, as bundles of real, dense ones |
| `functions/`, `neural/`, `methods/` | The functions of `mindcc.ops`, and the methods of `Tensor` |
| `operation`, `precision`, `masks` | Calling an operation: unwrapping and mixed precision |
| `settings`, `blame` | Checks of arguments; errors that name a line |
| `scope`, `trees` | Reads and writes while a graph is recorded; nested arguments |
| `control`, `sharing` | Code under a tensor condition; writes to tensors that such a condition has chosen |
| `hooks`, `exported_gradients` | Lists of hooks; what a file keeps of them and of `bprop` |
| `reports` | Tensors that compiled code shows to Python after its call |
| `context`, `places`, `exchanging` | Settings of the process; its place among ranks; the order of their exchanges |

Members of `Tensor` with a leading underscore are hidden from users, but shared within the package.
"""

from mindcc._tensor import methods  # gives `Tensor` its methods
