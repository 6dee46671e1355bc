"""`ParameterProcess`: groups of parameters."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

from mindcc._tensor.parameter import Parameter
from mindcc.ir.errors import ArgumentError


class ParameterProcess:
    """Arranges parameters for an optimizer."""

    @staticmethod
    def assign_parameter_group(parameters: Sequence[Parameter], split_point: Sequence[int] | None = None) -> Any:
        """`parameters`, cut at these places. Each gets the number of its part, from 1, as `comm_fusion`."""
        for number, ends in enumerate(pairwise([0, *(split_point or ()), len(parameters)]), 1):
            for parameter in parameters[slice(*ends)] if split_point else ():
                vars(parameter)["comm_fusion"] = number
        return parameters

    @staticmethod
    def generate_group_params(
        parameters: Sequence[Parameter], origin_params: Sequence[Any] | None
    ) -> list[dict[str, Any]]:
        """Groups of `parameters` like those of `origin_params`, by name. Those that are in none get a last group."""
        if origin_params is not None and not origin_params:
            raise ArgumentError("origin_params is empty. Give the parameters or groups of the old optimizer, or None.")
        rest, groups = {x.name: x for x in parameters}, []
        for group in (x for x in origin_params or () if isinstance(x, dict) and "params" in x):
            groups.append(group | {"params": [rest.pop(x.name) for x in group["params"] if x.name in rest]})
        return [group for group in (*groups, {"params": list(rest.values())}) if group["params"]]
