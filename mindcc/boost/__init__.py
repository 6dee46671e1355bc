"""Algorithms that trade a little accuracy, or none, for fewer or cheaper training steps.

`boost_level` of `Model` and `amp.build_train_network` switches them on: "O1" is less_bn and grad_freeze, and "O2" adds
adasum. `boost_config_dict` has a section for each, and the section `boost`. That has a flag for each, and `mode`:
"manual", the default, lets flags override the level; "auto", "enable_all" and "disable_all" do not. dim_reduce switches
off the level's other algorithms, and grad_freeze all but less_bn; a flag that asks for one of those is refused. So are
an unknown key, a bad value, and settings for an algorithm that is off although no flag says so.

- `less_bn`: with `fn_flag`, the last `Dense` among the children of *each* cell becomes `multiplier * unit(x) @
  unit(W).T`, in place and without its bias. With `gc_flag`, gradients of other weights are centralized. Both are true
  by default. No batch norm is dropped: MindSpore's patterns for that are not public.
- `grad_freeze` leaves early layers alone on a share `1 - freeze_p` (0.7) of the steps: by turns for `freeze_type` 0,
  and by default at random. Each of the `param_groups` (10) subsets has its own optimizer state and step count, and is
  compiled when its turn first comes. A sunk or exported step computes all gradients. The order repeats after
  `total_steps` (65536).
- `grad_accumulation` updates by the mean gradient of every `grad_accumulation_step` (1) steps.
- `adasum`: each of 2, 4, 8... servers steps by itself, and their changes are combined in pairs, so that orthogonal ones
  add up and equal ones average. With one server it is off. In the section `common`, `device_number` (8) counts a
  server's ranks, and `gradient_split_groups` cuts the buckets.
- `dim_reduce` is BFGS with a line search along principal components, and momentum across them. They are the rows of the
  `.npy` file `pca_mat_path`, or come from the checkpoints in `weight_load_dir`. It also takes `n_components` (32),
  `rho` (0.55), `gamma` (0.9), `alpha` (0.001) and `sigma` (0.4). Each step runs the network three times; unlike in
  MindSpore, a trial leaves the optimizer's state as it was.
- `loss_scale_group` takes a `GroupLossScaleManager` as `loss_scale_manager`. Each scale shrinks by √2 on overflow, and
  doubles in 1000 good steps.

The first two make new optimizers, which takes one of `nn`'s, and follow the rates of the given one. The last three are
checked against their formulas only, since MindSpore cannot run them on a CPU.
"""

from mindcc._absent import refuse_absent
from mindcc.boost.accumulation import GradientAccumulation
from mindcc.boost.auto import AutoBoost
from mindcc.boost.freezing import FreezeOpt, GradientFreeze
from mindcc.boost.group_scale import GroupLossScaleManager
from mindcc.boost.less_bn import LessBN
from mindcc.boost.parameters import ParameterProcess
from mindcc.boost.steps import BoostTrainOneStepCell, BoostTrainOneStepWithLossScaleCell

__all__ = [
    "AutoBoost", "BoostTrainOneStepCell", "BoostTrainOneStepWithLossScaleCell", "FreezeOpt", "GradientAccumulation",
    "GradientFreeze", "GroupLossScaleManager", "LessBN", "ParameterProcess",
]  # fmt: skip
refuse_absent(__name__)
