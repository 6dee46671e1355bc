"""Kernel plans: each module turns one kind of job into a frozen plan for its template in `templates/cpu/`.

| Template | Computes | Vectors run over | One task is |
|---|---|---|---|
| `contraction` | products, and direct or transposed convolution | columns | a block of rows times a panel |
| `blocked` | the same, if deep or not of plain float32 | columns | a block of rows times a panel |
| `nibbles` | products of a few rows with int4 weights | columns | those rows times a panel |
| `block_levels` | the same, of any rows that may be rounded to 8 bits | columns | some rows times a panel |
| `attention`, `attention_backward` | attention and its gradient | queries | a band of queries, or a head |
| `attention_rows` | attention of a few queries | features, and keys | a query |
| `winograd` | convolution by 3x3, 3x1 or 1x3, in tiles of 2 or 4 | filters | a group of tiles times a panel |
| `winograd_weights` | the weight gradient of a 3x3 convolution | filters | a chunk of tiles times a panel |
| `convolve` | convolution without a padded copy, on microcontrollers | nothing | a row of pixels |
| `sliding` | depthwise convolution and pooling, of floats or levels | channels | a row of pixels |
| `softmax`, `standardize` | softmax and layer norm over trailing axes | the row | a row |
| `reduce_across`, `reduce_along` | reductions | the results, or the reduced axis | a few results |
| `pointwise`, `border` | formulas, copies, gathers; the edge of a padded tensor | the last axes | a run of elements |
| `transposing` | formulas that read along one axis and write along another | both | a strip of columns |
| `scatter` | scatters, and an embedding's gradient | rows that move together | a strip of columns |
| `accumulate`, `argsort` | what goes through an axis in order | nothing | a line |
| `chain` | several of the above, by turns | | a band |
| `custom`, `exchange` | a call of the user's function, or of MPI | | the whole call |

`blocked` copies its rows for one of the microkernels in `codegen/multipliers.py`. `contraction` never packs the left
side: a register tile broadcasts its elements from wherever they lie. That makes strides, groups, head splits and a
channels-first first layer mere addressing. It also leaves nothing to gain from joining the Q, K and V projections: they
already share their input in the cache, with no barrier between them.
"""
