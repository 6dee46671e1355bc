"""Training on several ranks.

| Module | Its job |
|---|---|
| `context` | The settings, and which ranks share this one's stage or its pipeline |
| `reducing`, `sharding` | Summing gradients in buckets; optimizer state in shards |
| `staging`, `pipeline`, `splitting` | Cutting a graph into stages; running them by turns; writing one to a file |
| `staleness` | Refusing to use what another stage has trained since |
| `placement`, `strategies`, `merging` | Parameters that lie on several ranks; files that say how; joining them |
| `aligning`, `comparing` | Giving replicas the same parameters; ending a step in which they would drift apart |
| `agreement` | What the ranks settle outside the graph |
"""
