"""Datasets. Rows flow through a pipeline in chunks, so that NumPy works on many at a time.

| Module | Its job |
|---|---|
| `chunks`, `seeds` | What flows; where the randomness of a pass comes from |
| `dataset`, `stages`, `iterator` | `Dataset` and its methods; what each does to the flow; reading it |
| `sources`, `mnist` | Where rows come from |
| `transforms`, `vision` | What `map` applies |
| `feed` | Any dataset or iterable as the batches of a training loop |
"""
