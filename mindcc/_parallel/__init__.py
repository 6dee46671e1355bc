"""Training on several ranks. Buckets, sharded state and pipelines only build graphs of `ir/ops/collectives.py`.

A pipeline cuts the traced graph by the stages of its weights, and puts a `send` and a `receive` at each cut. In C, an
exchange is three calls on one thread: start, advance and finish. `codegen/schedule/overlap.py` delays the finish until
a step needs its memory, so gradients travel during the backward pass. Eager code goes through `execution/mpi.py`.
Both greet their partners with a description of each exchange, so ranks that disagree end with a message. A rank whose
run fails sends the cause in place of a greeting; unless all do, the job ends.

| Module | Its job |
|---|---|
| `context` | The settings, and which ranks share this one's stage or its pipeline |
| `reducing`, `sharding` | Summing gradients in buckets; optimizer state in shards |
| `staging`, `staleness` | Cutting a graph into stages; refusing to use what another stage has trained since |
| `placement`, `strategies` | Parameters that lie on several ranks; files that say how |
| `aligning`, `comparing` | Giving replicas the same parameters; ending a step in which they would drift apart |
| `agreement` | What the ranks settle outside the graph |
"""
