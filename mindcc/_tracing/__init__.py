"""From Python to graphs: cells, `jit` and `grad`.

| Module | Its job |
|---|---|
| `cell`, `cell_tree`, `naming` | `Cell`; the tree of cells and parameters; the names of those |
| `tracing`, `compiled`, `capture/` | From a function to a graph, to C, and back to tensors |
| `jit`, `specialisations` | The decorator; the compiled forms of one function |
| `source`, `uses` | From a function's code to its syntax tree and back; what it does with each name |
| `bindings`, `standalone` | The data of Python's that a graph depends on; a graph that depends on none |
| `tape`, `gradients`, `custom_gradients`, `vectorising` | Scopes for `grad`; `grad`; `bprop` and hooks; `vmap` |
| `closed` | A cell of ours as one node of the record |
| `replay` | A call followed by its gradient, as one run |
| `dump` | `set_dump` |
"""
