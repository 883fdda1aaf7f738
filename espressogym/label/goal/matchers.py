"""Reads a matcher of any test framework as a Target."""

import re
from enum import Enum, auto

from espressogym.label.goal import identifiers
from espressogym.label.goal.english import words_of
from espressogym.label.goal.identifiers import FIELD, LIST, constant_words, name_of, noun_of
from espressogym.label.goal.targets import Target
from espressogym.label.tokens import word_set
from espressogym.source.resources import AppWords
from espressogym.source.texts import resource_of, text_of
from espressogym.source.values import Expr

_PLATFORM_VIEWS = {
    "button1": "the dialog's confirming button",
    "button2": "the dialog's declining button",
    "button3": "the dialog's neutral button",
    "confirm_button": "the dialog's confirming button",
    "home": "the back arrow",
    "edit": "the text field",
    "search_src_text": "the search field",
    "search_close_btn": "the button that clears the search",
    "snackbar_action": "the action of the message at the bottom",
    "snackbar_text": "the message at the bottom",
    "text_input_end_icon": "the icon at the end of the field",
    "text_input_start_icon": "the icon at the start of the field",
    "touch_outside": "the area outside the sheet",
}
# So many layouts use these that none of them speaks for the view in hand.
_COMMON_IDS = word_set("icon title text text1 text2 label summary image content")
_IGNORED = word_set(
    "not withEffectiveVisibility isDisplayingAtLeast getInstance getInstrumentation anything"
    " createComposeRule createAndroidComposeRule createEmptyComposeRule pkg packageName"
    " withPackage Solo"
)
_PASSING = word_set("inRoot withFailureHandler wait waitForExists")
_ROOTS = re.compile(r"on(View|Data|Node|AllNodes)|find(View|Objects?$)|getView")
_MATCHERS = re.compile(r"with|has|on[A-Z]|is|contains|equalTo|(starts|ends)With|.*Of$|either$")
_TAGS = re.compile(r"Tag|^(res|id|withId|getView)$|[rR]esource(Id|Name)|^withKey$")
_CLASSES = re.compile(r"[cC]lassName|^clazz$|[iI]nstanceOf|AssignableFrom|^class$|^java$|^isA$")
_TEXTS = re.compile(r"[tT]ext|[dD]esc(?!end)|Hint|Substring|Title|Label|Name$")
_INDEXED = re.compile(
    r"[pP]osition|[iI]ndex|[cC]hildAt|^nth|Nth|^get$|^instance$|Item|Row|(Text|Button|List|Box)$"
)
_AROUND = re.compile(r"DescendantOf|Ancestor|Parent$|^isIn$")
_INSIDE = re.compile(r"(has|with)(Any)?(Descendant|Child)$")
_OWN_BUTTON = re.compile(r"(?!.*(Compat|Material|Floating|Image|Icon))([A-Z][a-z]+){3,}Button$")
_PACKAGE_NAME = re.compile(r"android|[a-z]+(\.[a-z]\w*){2,}|com\.\w+")


class _Role(Enum):
    TEXT = auto()
    TAG = auto()
    CLASS = auto()
    ANY = auto()


def read_target(words: AppWords, *matchers: Expr) -> Target:
    return _Reader(words, frozenset()).read_all(*matchers)


class _Reader:
    def __init__(self, words: AppWords, seen: frozenset[Expr]) -> None:
        self._words = words
        self._target = Target()
        self._seen = set(seen)
        self._drawable = ""

    def read_all(self, *matchers: Expr) -> Target:
        for matcher in matchers:
            self._read(matcher, _Role.ANY)
        target = self._target
        if target.captioned:
            said = words_of(target.label)
            pictured = identifiers.icon_name(self._drawable, file="")
            target.picture = [word for word in pictured if word not in said]
        # The icon of a tab is the tab.
        is_part = target.is_anonymous and not (target.obscure or target.beside)
        return target.inside if is_part and target.inside and target.inside.label else target

    def _read_other(self, *matchers: Expr) -> Target:
        return _Reader(self._words, frozenset(self._seen)).read_all(*matchers)

    def _read(self, expr: Expr, role: _Role) -> None:
        # A builder's lambda leads back to the builder.
        if expr in self._seen:
            return
        self._seen.add(expr)
        kind, name = resource_of(expr) or ("", "")
        if kind.endswith("id"):
            self._read_id(name, platform=kind != "id")
        elif kind in ("drawable", "color"):
            self._read_name(name)
            self._drawable = name if kind == "drawable" else self._drawable
        elif expr.kind in ("name", "literal") and (role is _Role.CLASS or ".class" in expr.name):
            self._target.noun = self._target.noun or noun_of(expr.text or expr.name)
        elif expr.kind == "lambda":
            for statement in expr.args:
                self._read(statement, role)
        elif expr.kind in ("call", "object") and not self._is_value(expr, role):
            self._read_call(expr, role)
        elif expr.kind != "literal" or expr.text is not None:
            self._read_value(expr, role)

    def _is_value(self, call: Expr, role: _Role) -> bool:
        if _MATCHERS.match(call.name) or _ROOTS.match(call.name) or role is _Role.CLASS:
            return False
        if role is _Role.ANY:
            return "tring" in call.name and text_of(call, self._words) is not None
        return not any(_ROOTS.match(link.name) or "Selector" in link.name for link in call.chain())

    def _read_value(self, expr: Expr, role: _Role) -> None:
        target = self._target
        text = text_of(expr, self._words, placeholders=role is _Role.TEXT)
        if role is _Role.TAG:
            self._read_tag(expr, text)
        elif text and _PACKAGE_NAME.fullmatch(text) and role is _Role.ANY:
            return
        elif text and text.strip():
            if not target.label or target.captioned:
                target.label, target.captioned = text, False
        elif resource := resource_of(expr):
            self._read_name(resource[1])
        elif constant := constant_words(expr):
            target.name = constant
        elif text is None:
            target.obscure = True

    def _read_tag(self, expr: Expr, text: str | None) -> None:
        """A tag may be a view's id, with its package before it."""
        ids = [found[1] for part in expr.args if (found := resource_of(part)) and found[0] == "id"]
        tail = expr.args[-1].text if expr.kind == "template" else None
        if tail and ":id/" in tail:
            text = tail
        # `Tags.chip(Screen.CALENDAR)` or `Item.Settings.testTag()`
        owner = expr.receiver.name if expr.receiver and "tag" in expr.name.lower() else ""
        constants = [word for part in expr.args for word in constant_words(part)]
        made = "_".join([*constants, expr.name]) if constants else owner
        tag = (
            text
            or "".join(ids)
            or made
            or ("" if expr.args or expr.kind == "unknown" else expr.name)
        )
        name = tag.rpartition(":id/")[2] if text else tag.rpartition(".")[2]
        if ":id/" in tag or self._words.view(name):
            self._read_id(name, platform=tag.startswith("android:"))
        elif not tag:
            self._target.obscure = True
        elif not (text and _PACKAGE_NAME.fullmatch(text)) and name != "packageName":
            self._read_name(name)

    def _read_id(self, name: str, *, platform: bool) -> None:
        target = self._target
        view = None if platform or name in _COMMON_IDS else self._words.view(name)
        if view is None and name in _PLATFORM_VIEWS:
            target.known = _PLATFORM_VIEWS[name]
            return
        if target.name or target.noun == LIST:
            # The first id was a list's, and this one is a part of its row.
            row = Target(name=target.name, noun=target.noun, index=target.index)
            target.inside = target.inside or row
            target.name, target.noun, target.index = [], "", None
        if view is None:
            self._read_name(name)
            return
        is_text = view.widget.endswith("TextView")
        target.noun = noun_of(view.widget) or ("" if is_text else noun_of(name)) or target.noun
        # An app's own button class says what it is for.
        target.name = name_of(
            view.widget if _OWN_BUTTON.match(view.widget) else name, file=view.file
        )
        if not target.name and (icon := identifiers.icon_name(view.icon, file=view.file)):
            target.name = icon
        if view.caption and not target.label:
            target.label, target.captioned = view.caption, True

    def _read_name(self, identifier: str) -> None:
        self._target.noun = self._target.noun or noun_of(identifier)
        self._target.name = name_of(identifier) or self._target.name

    def _read_call(self, call: Expr, role: _Role) -> None:
        target, name, receiver = self._target, call.name, call.receiver
        if name in _IGNORED:
            return
        if not call.args and role is not _Role.CLASS and (constant := constant_words(call)):
            target.name = constant
            return
        if receiver and (role is _Role.CLASS or name in ("class", "java")):
            self._read(receiver, _Role.CLASS)
        elif receiver and receiver.kind in ("call", "object") and not _ROOTS.match(name):
            self._read(receiver, role)
        if name == "either" and len({self._read_other(each).phrase() for each in call.args}) > 1:
            target.obscure = True
        elif name in ("either", "anyOf") and call.args:
            self._read(call.args[0], role)
        elif "Sibling" in name:
            target.beside = self._read_other(*call.args)
        elif _AROUND.search(name):
            target.inside = target.inside or self._read_other(*call.args)
        elif _INSIDE.match(name):
            self._read_content(self._read_other(*call.args))
        elif name not in _PASSING:
            self._read_arguments(call, role)
        target.known = "" if target.label else target.known

    def _read_content(self, inner: Target) -> None:
        target = self._target
        if inner.label and (not target.label or target.captioned):
            target.label, target.captioned = inner.label, inner.captioned
        target.name = target.name or inner.name
        target.obscure |= inner.obscure

    def _read_arguments(self, call: Expr, role: _Role) -> None:
        target, name = self._target, call.name
        roles = ((_CLASSES, _Role.CLASS), (_TAGS, _Role.TAG), (_TEXTS, _Role.TEXT))
        role = next((found for pattern, found in roles if pattern.search(name)), role)
        if name.endswith("Matcher") and all(a.name.endswith(("class", "java")) for a in call.args):
            target.obscure = True
        if not call.args or call.kind == "object" or re.match("K[A-Z]", name):
            target.noun = target.noun or (FIELD if "SetText" in name else noun_of(name))
        if name in ("onFirst", "onLast", "first", "last", "firstChild", "lastChild"):
            target.index = -1 if "ast" in name else 0
        numbers = [a.value for a in call.args if type(a.value) is int]
        if numbers and (counted := text_of(call, self._words)):
            target.label, target.captioned = counted, False
            return
        if numbers and _INDEXED.search(name) and "Plural" not in name:
            target.index = numbers[0]
        elif numbers and not name.startswith("wait"):
            target.obscure = True
        for argument in call.args:
            self._read(argument, role)
        if "Hint" in name:
            target.noun = FIELD
