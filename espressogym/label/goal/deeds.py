"""Reads a test's actions as what a person does, leaving out how a framework gets there."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby, pairwise, takewhile

from espressogym.label.goal.english import quoted
from espressogym.label.goal.gestures import RETRYING, Deed, Doing, Unwordable, read_gesture
from espressogym.label.goal.helpers import helper_phrase
from espressogym.label.goal.identifiers import FIELD
from espressogym.source.effects import Effect, Verb
from espressogym.source.resources import AppWords
from espressogym.source.values import Expr


def read_deeds(actions: Sequence[Effect], words: AppWords) -> list[Deed]:
    """Raises Unwordable."""
    gestures = [action for action in actions if action.verb is not Verb.SCROLL]
    deeds = _read_group(gestures, words, depth=0)
    # Scrolling is the way to a view, unless nothing follows it.
    if actions and actions[-1].verb is Verb.SCROLL:
        try:
            scroll = read_gesture(actions[-1], words)
        except Unwordable:
            if not deeds:
                raise
        else:
            deeds += [] if deeds and scroll.is_aimless else [scroll]
    return _tell_twins_apart(_tidy(deeds))


def _read_group(actions: Sequence[Effect], words: AppWords, depth: int) -> list[Deed]:
    """A helper's gestures in the app's words, or else the helper in its own."""
    deeds = []
    for call, grouped in groupby(actions, lambda action: _helper_call(action, depth)):
        group = list(grouped)
        if call is None:
            deeds += [read_gesture(action, words) for action in group]
            continue
        summary = helper_phrase(call, group, words)
        try:
            inner = _read_group(group, words, depth + 1)
        except Unwordable:
            if summary is None:
                raise
            inner = []
        if RETRYING.search(call.name):
            inner = list({_wording(deed): deed for deed in inner}.values())
        is_clear = bool(inner) and not any(deed.is_guesswork for deed in inner)
        deeds += inner if is_clear or summary is None else [Deed(Doing.OTHER, summary)]
    return deeds


def _helper_call(action: Effect, depth: int) -> Expr | None:
    return action.calls[depth] if depth < len(action.calls) else None


def _tidy(deeds: list[Deed]) -> list[Deed]:
    """Joins the gestures that a person thinks of as one."""
    tidy: list[Deed] = []
    for deed in deeds:
        # Whether an item is in the menu or on the toolbar, a person finds it.
        if tidy and tidy[-1].doing is Doing.MENU and tidy[-1].optional:
            tidy.pop()
        if deed.doing in (Doing.ENTER, Doing.CLEAR):
            while tidy and _leads_to(tidy[-1], deed):
                deed.replaces |= tidy[-1].doing is Doing.CLEAR
                deed.target = tidy.pop().target
            form = takewhile(lambda d: d.doing in (Doing.ENTER, Doing.CLEAR), reversed(tidy))
            for cleared in [d for d in form if d.doing is Doing.CLEAR and d.target == deed.target]:
                tidy[:] = [d for d in tidy if d is not cleared]
                deed.replaces = True
        last = tidy[-1] if tidy else None
        if last and (last.optional or deed.optional) and _wording(last) == _wording(deed):
            continue
        if last and last.doing is deed.doing is Doing.ENTER and last.target == deed.target:
            if not deed.replaces and "\n" not in last.text:
                deed.appends = True
        elif last and replace(last, count=1) == deed:
            last.count += 1
            continue
        tidy.append(deed)
    return tidy


def _tell_twins_apart(deeds: list[Deed]) -> list[Deed]:
    """Two views in a row that show one text are likely on one screen. Their ids say which."""
    twins = [deed for pair in pairwise(deeds) if _are_twins(*pair) for deed in pair]
    for deed in twins:
        plain = deed.target.phrase() or ""
        deed.target = replace(deed.target, has_twin=True)
        deed.text = deed.text.replace(plain, deed.target.phrase() or "")
    return deeds


def _are_twins(*pair: Deed) -> bool:
    one, other = (deed.target for deed in pair)
    goes_by_text = all(
        deed.doing in (Doing.TAP, Doing.OTHER)
        and deed.target.name
        and not deed.target.captioned
        and deed.target.phrase() == quoted(deed.target.label)
        for deed in pair
    )
    return goes_by_text and one.label == other.label and one.name != other.name


def _wording(deed: Deed) -> tuple[Doing, str, str | None]:
    return deed.doing, deed.text, deed.target.phrase()


def _leads_to(earlier: Deed, typing: Deed) -> bool:
    """Tapping or clearing a field is part of typing in it."""
    focuses = typing.target.is_blank and earlier.target.noun == FIELD
    return earlier.doing in (Doing.TAP, Doing.CLEAR) and (
        earlier.target == typing.target or focuses
    )
