"""Opens a call to a helper of the test's own class, so that its statements become steps."""

import re
from collections.abc import Sequence

from espressogym.source import syntax
from espressogym.source.declarations import Function
from espressogym.source.interpret.objects import Trace, first_visit
from espressogym.source.interpret.overloads import assign_arguments
from espressogym.source.stability import Stability, stability
from espressogym.source.steps import PLAIN_OPENING, Frame


def helper_frame(
    helper: Function, call: syntax.Call, test: Function, trace: Trace, around: Sequence[Frame]
) -> Frame | None:
    """None unless the helper's text means the same when it stands in place of the call."""
    if not helper.body or call.receiver or helper.signature.receiver or not test.owner:
        return None
    is_generic = any(child.type == "type_parameters" for child in helper.node.children)
    returns = any(isinstance(n, syntax.Jump) and n.keyword == "return" for n in helper.body.walk())
    run = first_visit(trace, around[-1].block)
    has_other_receiver = run and run.receiver and run.receiver.name != test.owner.name
    if helper.owner not in (None, test.owner) or is_generic or returns or has_other_receiver:
        return None
    visits = [visit for argument in call.args if (visit := first_visit(trace, argument))]
    bindings = _bindings(helper, call, around)
    if bindings is None or any(visit.first < visit.last for visit in visits):
        return None
    is_constant = all(stability(visit.value) is Stability.CONSTANT for visit in visits)
    opening = " ".join([PLAIN_OPENING[test.file.language], *bindings])
    return Frame(helper.body, helper.name, opening, reenterable=is_constant, is_helper=True)


def _bindings(helper: Function, call: syntax.Call, around: Sequence[Frame]) -> list[str] | None:
    """Declarations that stand for the helper's parameters."""
    assert helper.body
    parameters = helper.signature.parameters
    given = assign_arguments(parameters, tuple(call.args), call.keywords)
    outer = {name for frame in around for name in _declared_names(frame.block)}
    outer |= {word for frame in around if frame.is_helper for word in _bound_names(frame.opening)}
    own = _declared_names(helper.body) | {parameter.name for parameter in parameters}
    # A local of the test must not capture a name that the helper takes from its class.
    if given is None or outer & (_names_in(helper.body) - own):
        return None
    bindings: dict[str, str] = {}
    for parameter in parameters:
        name, argument = parameter.name, given.get(parameter.name, [parameter.default])[0]
        if parameter.vararg or argument is None or isinstance(argument, syntax.Lambda):
            return None
        if name in given and bindings.keys() & _names_in(argument):
            return None
        text = helper.file.text(argument.start, argument.end)
        if text == name:
            own.remove(name)
        elif helper.file.language == "java":
            bindings[name] = f"{parameter.type} {name} = {text};"
        else:
            bindings[name] = f"val {name}: {parameter.type} = {text};"
    return None if outer & own else list(bindings.values())


def _names_in(node: syntax.Node) -> set[str]:
    return {part.name for part in node.walk() if isinstance(part, syntax.Name)}


def _declared_names(block: syntax.Block) -> set[str]:
    return {name for n in block.walk() if isinstance(n, syntax.Declare) for name in n.names}


def _bound_names(opening: str) -> list[str]:
    return re.findall(r"(\w+)(?:: [^=;]+)? = ", opening)
