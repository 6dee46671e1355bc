"""The CUDA back end: its choice of kernels, their plans, and its schedule.

It shares layout, simplification, fusion, the scalar expressions and the memory plan with the CPU. It has no chains, no
barriers between kernels and no packed weights.

- `lowering` orders the passes. `multiplying` makes each matrix product and convolution one `product` of views, with
  padding as a test in each load; `narrow` does so for levels, and keeps weights small. `long_lines` spreads sorts,
  running totals and scatters over many blocks. `sizing` chooses tiles and blocks.
- The kernels have their tiling in `runtime_c/cuda_*.h`. A plan and its template say only how an element is loaded and
  stored. `bundles` gives independent elementwise kernels one launch.
- The `schedule` is C on the host, which launches into one stream and decides all control flow. One that never reads a
  result back can be replayed as a CUDA graph. That has no gate: kernels test the status.
"""
