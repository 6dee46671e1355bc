"""Training on several ranks.

| Module | Its job |
|---|---|
| `context` | The settings, and which ranks share this one's stage or its pipeline |
| `reducing`, `sharding` | Summing gradients in buckets; optimizer state in shards |
| `staging`, `staleness` | Cutting a graph into stages; refusing to use what another stage has trained since |
| `placement`, `strategies` | Parameters that lie on several ranks; files that say how |
| `aligning`, `comparing` | Giving replicas the same parameters; ending a step in which they would drift apart |
| `agreement` | What the ranks settle outside the graph |
"""
