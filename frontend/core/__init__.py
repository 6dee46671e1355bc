"""The core of the Python front end: tensors, cells, and the ways in which calls of them are recorded.

A `Tensor` is a mutable box around an immutable `ir.Value`. An `@operation` is written over values, and takes and
returns tensors. Outside any `Scope` all values are constants, so `bind` computes each result at once: that is eager
mode. Inside one (`jit`, `grad`, a captured branch or loop) the same code builds a graph, and writes to older tensors
are held back.

| Module | Its job |
|---|---|
| `dtype`, `tensor`, `parameter`, `cell` | What users hold |
| `conversion` | The elements of a new tensor, from plain data |
| `complex`, `sparse` | Complex and sparse tensors, as bundles of real, dense ones |
| `operation`, `precision`, `blame` | Calling an operator: unwrapping, mixed precision, errors that name a line |
| `scope`, `trees` | Reads and writes while a graph is recorded; nested arguments |
| `tracing`, `compiled`, `jit`, `capture` | From a function to a graph, to C, and back to tensors |
| `control`, `sharing` | Code under a tensor condition; writes to tensors that such a condition has chosen |
| `bindings`, `standalone` | The Python variables that a graph depends on; a graph that depends on none |
| `tape`, `gradients`, `custom_gradients`, `vectorising` | Scopes for `grad`; `grad`; `bprop` and hooks; `vmap` |
| `exported_gradients` | What a file keeps of `bprop` and hooks |
| `random` | Generators and seeds |
| `replay` | A call followed by its gradient, as one run |
| `reports`, `dump` | Tensors that compiled code shows to Python after its call; `set_dump` |
| `context`, `absent` | Process-wide settings; errors for names that only MindSpore has |

Members of `Tensor` and `Cell` with a leading underscore are hidden from users, but shared within the package.
"""
