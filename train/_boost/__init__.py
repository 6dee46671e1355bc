"""MindSpore's boost algorithms.

| Module | Its job |
|---|---|
| `config`, `auto` | Levels and the JSON configuration; applying them to a network and its optimizer |
| `less_bn`, `regrouping` | The normalised head; an optimizer again, for other weights |
| `freezing`, `accumulation`, `adasum`, `dim_reduce` | Each wraps an optimizer, and is called like one |
| `group_scale`, `steps` | A loss scale for each group of layers; the training steps that know of all these |
"""
