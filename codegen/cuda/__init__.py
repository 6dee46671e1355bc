"""The CUDA back end: its choice of kernels, their plans, and its schedule.

It shares layout, simplification, fusion, the scalar expressions and the memory plan with the CPU. It has no chains, no
barriers between kernels, no packed weights and no integer kernels.

- `lowering` makes each matrix product and convolution one `product` of views, with padding as a test in each load. It
  also finds attention, and splits long reductions. `sizing` chooses tiles and blocks.
- The kernels have their tiling in `runtime_c/cuda_*.h`. A plan and its template say only how an element is loaded and
  stored. `bundles` gives independent elementwise kernels one launch.
- The `schedule` is C on the host, which launches into one stream and decides all control flow. One that never reads a
  result back can be replayed as a CUDA graph. That has no gate: kernels that write state test the status.
"""
