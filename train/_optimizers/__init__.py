"""Optimizers and schedules. An update is an elementwise formula, which the code generator makes one pass in place.

| Modules | Their job |
|---|---|
| `base`, `groups`, `descent`, `adaptive` | The optimizers of `nn` |
| `schedules`, `rate_lists` | Their learning rates, as cells and as lists |
| `experimental`, `experimental_rules`, `scheduling`, `schedulers` | `experimental.optim`, which follows PyTorch |
| `rules` | What the two families share |
"""
