"""Matches a call's arguments to a function's parameters."""

from typing import TypeVar

from espressogym.source.declarations import Parameter, type_name
from espressogym.source.interpret.objects import Closure, Instance
from espressogym.source.symbols import Symbols
from espressogym.source.syntax import Lambda
from espressogym.source.values import Expr

T = TypeVar("T")

_TEXTS = ("String", "CharSequence")
_NUMBERS = ("Int", "int", "Integer", "Long", "long", "Float", "float", "Double", "double")
_BOOLEANS = ("Boolean", "boolean")


def assign_arguments(
    parameters: list[Parameter], args: tuple[T, ...], keywords: tuple[str | None, ...]
) -> dict[str, list[T]] | None:
    """The arguments of each parameter that is given any. None if they do not fit."""
    given: dict[str, list[T]] = {}
    pending = list(zip(keywords or (None,) * len(args), args, strict=True))
    last = parameters[-1] if parameters else None
    # A trailing lambda skips parameters that have defaults.
    takes_lambda = last and ("->" in last.type or not (last.default or last.vararg))
    if last and pending and takes_lambda and not pending[-1][0] and _is_lambda(args[-1]):
        given[last.name] = [pending.pop()[1]]
    names = [parameter.name for parameter in parameters]
    index = 0
    for keyword, value in pending:
        if keyword:
            if keyword not in names:
                return None
            index = names.index(keyword)
        if index >= len(parameters) or (names[index] in given and not parameters[index].vararg):
            return None
        given.setdefault(names[index], []).append(value)
        index += not parameters[index].vararg
    is_complete = all(p.name in given or p.default or p.vararg for p in parameters)
    return given if is_complete else None


def _is_lambda(argument: object) -> bool:
    return isinstance(argument, Closure | Lambda)


def fit(symbols: Symbols, parameter: Parameter, value: Expr) -> int:
    """Positive if the value suits the parameter's type, and negative if it cannot."""
    declared = (type_name(parameter.type) or "").rpartition(".")[2]
    if isinstance(value, Closure):
        return -2 if declared in _TEXTS + _NUMBERS + _BOOLEANS else 1
    if isinstance(value, Instance):
        return 2 if declared in symbols.type_names(value.declaration) else -_is_plain(declared)
    expected = _plain_types(value)
    if expected:
        return 2 if declared in expected else 0 if len(declared) == 1 or declared == "Any" else -2
    if value.type:
        return 2 if value.type == declared else -_is_plain(declared)
    if value.name.startswith(("with", "allOf", "anyOf", "is", "has", "contains", "equalTo")):
        return 2 if "Matcher" in declared else -_is_plain(declared)
    return 0


def _is_plain(declared: str) -> bool:
    return not declared or declared in _TEXTS + _NUMBERS + _BOOLEANS


def _plain_types(value: Expr) -> tuple[str, ...]:
    if (
        value.text is not None
        or value.kind == "template"
        or value.name in ("getString", "toString")
    ):
        return _TEXTS
    if isinstance(value.value, bool):
        return _BOOLEANS
    if value.value is not None or (value.kind == "name" and "R." in value.name):
        return _NUMBERS
    return ()
