"""How the inputs and attributes of a node become the arguments of an annotated function, for MindIR and ONNX alike.

Each parameter is the input at its position if there is one, else the attribute of its name, else its default. That
covers the releases that keep a setting in an attribute, and those that pass it as an input. Keyword-only parameters
are never inputs.
"""

import inspect
import operator
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, reduce
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

from mindcc.ir.errors import Error, ModelError

ABSENT = inspect.Parameter.empty


@dataclass(frozen=True)
class Parameter:
    """`base` is its annotation, without `| None` and without the `marks` of an `Annotated`."""

    name: str
    base: Any
    marks: tuple[object, ...]
    is_optional: bool
    default: Any
    is_input: bool
    is_variadic: bool

    @staticmethod
    def of(found: inspect.Parameter) -> "Parameter":
        annotation = found.annotation
        choices = get_args(annotation) if get_origin(annotation) in (Union, UnionType) else (annotation,)
        base = reduce(operator.or_, [choice for choice in choices if choice is not NoneType])
        base, *marks = get_args(base) if get_origin(base) is Annotated else (base,)
        kinds = found.kind is not found.KEYWORD_ONLY, found.kind is found.VAR_POSITIONAL
        return Parameter(found.name, base, tuple(marks), NoneType in choices, found.default, *kinds)

    @property
    def choices(self) -> tuple[Any, ...]:
        """Those of an enumeration, or none."""
        return get_args(self.base) if get_origin(self.base) is Literal else ()


@cache
def parameters_of(function: Callable[..., object]) -> Mapping[str, Parameter]:
    return {name: Parameter.of(found) for name, found in inspect.signature(function).parameters.items()}


def bind(
    subject: str,
    parameters: Sequence[Parameter],
    inputs: Sequence[Any],
    attributes: Mapping[str, Any],
    read: Callable[[Parameter, Any], Any],
) -> dict[str, Any]:
    """The arguments by name. `read` makes one of the node's; either may be `ABSENT`. Errors name any `subject`."""

    def argument(parameter: Parameter, given: Any) -> Any:
        try:
            found = given if given is ABSENT else read(parameter, given)
        except Error as error:
            raise type(error)(f"`{parameter.name}`{subject and ' of '}{subject}: {error}") from None
        if found is ABSENT and parameter.default is ABSENT:
            raise ModelError(f"{subject or 'It'} lacks its `{parameter.name}`. Export the model again.")
        return parameter.default if found is ABSENT else found

    most = sum(parameter.is_input for parameter in parameters)
    if any(given is not ABSENT for given in inputs[most:]) and not any(p.is_variadic for p in parameters):
        raise ModelError(f"{subject or 'It'} takes at most {most} inputs, but has {len(inputs)}.")
    arguments = {}
    for at, parameter in enumerate(parameters):
        if parameter.is_variadic:
            arguments[parameter.name] = [argument(parameter, given) for given in inputs[at:]]
        else:
            is_given = parameter.is_input and at < len(inputs) and inputs[at] is not ABSENT
            given = inputs[at] if is_given else attributes.get(parameter.name, ABSENT)
            arguments[parameter.name] = argument(parameter, given)
    return arguments


def call(function: Callable[..., Any], arguments: Mapping[str, Any]) -> Any:
    args: list[Any] = []
    keywords = {}
    for name, parameter in parameters_of(function).items():
        if parameter.is_input:
            args += arguments[name] if parameter.is_variadic else [arguments[name]]
        else:
            keywords[name] = arguments[name]
    return function(*args, **keywords)
