"""Custom operators: C functions of the user's, called from Python, from compiled code and from MindIR models.

| Module | Its job |
|---|---|
| `signature` | The tensors that the user declares, and the shape rule that follows from them |
| `source`, `prototype` | What a C file defines; whether a function's parameters fit a signature |
| `routine` | A function that does fit, as the graph holds it |
| `registry` | The public functions, and the operator's place among MindIR's |
"""
