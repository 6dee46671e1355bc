"""The default mode: Python runs at every call, and what it computes is put off until a value is needed.

An operation on a parameter, or on a result that is still pending, adds one node to a record: a `call` of the form that
the operation had the last time that it met such arguments. Differentiating the record adds one more, and so does an
optimizer's step. Once a value is needed, all that is pending is computed together. A record with a known outline runs
its compiled code, so nothing is traced or differentiated again.

| Module | Its job |
|---|---|
| `calls` | The two kinds of node that only records have |
| `outline` | What records that run the same code have in common, and the graph that they stand for |
| `programs` | Running a record: through NumPy at first, compiled once that pays |
| `record` | What is pending, and settling it |
| `derivatives` | The gradient of a record, as one call |

`../routines.py` turns operations into calls.
"""
