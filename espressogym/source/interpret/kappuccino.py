"""Reads Kappuccino, whose calls name their views in a lambda, as the Espresso that it runs."""

import re
from collections.abc import Iterator
from dataclasses import replace

from espressogym.source.effects import Effect, Kind, Verb
from espressogym.source.values import Expr
from espressogym.source.vocabulary.gestures import verb_of

_STATE = re.compile(r"(?i)(not)?(displayed|checked|clickable|enabled|selected|exist)(ChildView)?")
_INTENT_CHECKS = ("sentIntent", "matchIntent")


def is_known(name: str) -> bool:
    return name in ("recyclerView", *_INTENT_CHECKS) or bool(_STATE.match(name) or verb_of(name))


def effects_of(call: Expr) -> Iterator[Effect]:
    """The call's lambda must have run, so that it holds the values of its statements."""
    if call.name in _INTENT_CHECKS:
        yield Effect(Kind.CHECK, Verb.INTENT, call)
    elif call.name == "recyclerView":
        yield from _on_list(call)
    else:
        for matcher in _contents(call):
            yield from _on_view(call, _call("onView", matcher))


def _call(name: str, *args: Expr, on: Expr | None = None) -> Expr:
    return Expr("call", name, args, on)


def _contents(call: Expr) -> list[Expr]:
    """The calls in its lambda, whether they are chained or stand alone."""
    statements = call.args[-1].args if call.args and call.args[-1].kind == "lambda" else ()
    links = (link for statement in statements for link in reversed(list(statement.chain())))
    return [replace(link, receiver=None) for link in links if link.kind == "call"]


def _on_list(call: Expr) -> Iterator[Effect]:
    view = _call("onView", _call("withId", call.args[0]))
    for part in _contents(call):
        if part.name != "atPosition":
            yield Effect(Kind.CHECK, Verb.VIEW, part, view)
            continue
        for position in part.args[:-1]:
            row = _call("atPosition", position, on=view)
            yield Effect(Kind.ACTION, Verb.SCROLL, _call("scrollTo"), row)
            for each in _contents(part):
                ids = [_call("withId", arg) for arg in each.args if arg.kind == "name"][:1]
                targets = [_call("withPart", child, on=row) for child in ids or _contents(each)]
                for target in targets or [row]:
                    yield from _on_view(each, target, text_at=1)


def _on_view(call: Expr, view: Expr, text_at: int = 0) -> Iterator[Effect]:
    verb = verb_of(call.name)
    typed = call.argument("text", text_at) if verb is Verb.TYPE else None
    if _is_set(call, "scroll", text_at + 1 if typed else 0):
        yield Effect(Kind.ACTION, Verb.SCROLL, _call("scrollTo"), view)
    if state := _STATE.match(call.name):
        yield Effect(Kind.CHECK, Verb.VIEW, _assertion(state[2].title(), bool(state[1])), view)
    elif verb:
        yield Effect(Kind.ACTION, verb, _call(call.name), view, typed)
        if typed and _is_set(call, "pressActionButton", 2):
            yield Effect(Kind.ACTION, Verb.KEY, _call("pressImeActionButton"), view)


def _is_set(call: Expr, keyword: str, index: int) -> bool:
    argument = call.argument(keyword, index)
    return argument is not None and argument.value is True


def _assertion(state: str, is_negated: bool) -> Expr:
    if state == "Exist":
        return _call("doesNotExist")
    matcher = _call(f"is{state}")
    return _call("matches", _call("not", matcher) if is_negated else matcher)
