"""Reads a matcher of any test framework as the thing that a person would see."""

import re
from dataclasses import dataclass, field
from enum import Enum, auto
from itertools import pairwise

from espressogym.label.goal.english import ordinal, quoted, words_of
from espressogym.label.tokens import word_set
from espressogym.source.resources import AppWords
from espressogym.source.texts import resource_of, text_of
from espressogym.source.values import Expr

FIELD, BUTTON, SWITCH, CHECKBOX, LIST = "field", "button", "switch", "checkbox", "list"

# What a word of a class name or an id says about the widget. The last such word wins.
_NOUNS = {
    **dict.fromkeys(("edit", "et", "edittext", "input", "field", "complete"), FIELD),
    **dict.fromkeys(("button", "btn", "bt", "command"), BUTTON),
    **dict.fromkeys(("switch", "toggle"), SWITCH),
    **dict.fromkeys(("checkbox", "cb", "toggleable"), CHECKBOX),
    **dict.fromkeys(("list", "recycler", "recyclerview", "rv", "listview", "grid"), LIST),
    **dict.fromkeys(("fab", "floating"), "floating button"),
    **dict.fromkeys(("spinner", "dropdown"), "drop-down"),
    **dict.fromkeys(("seek", "seekbar", "slider"), "slider"),
    **dict.fromkeys(("pager", "viewpager"), "pages"),
    **dict.fromkeys(("image", "iv", "img", "icon", "ic"), "icon"),
    **dict.fromkeys(("tab", "tabs"), "tab"),
    "radio": "option",
    "chip": "chip",
}
_CODE_WORDS = word_set(
    "view views layout fragment activity container tv txt textview id tag test wrapper holder root"
    " frame action menu item nav navigation ll fl cl res"
)
_PLATFORM_VIEWS = {
    "button1": "the dialog's confirming button",
    "button2": "the dialog's declining button",
    "button3": "the dialog's neutral button",
    "home": "the back arrow",
    "search_src_text": "the search field",
    "search_close_btn": "the button that clears the search",
    "snackbar_action": "the action of the message at the bottom",
    "snackbar_text": "the message at the bottom",
    "text_input_end_icon": "the icon at the end of the field",
    "text_input_start_icon": "the icon at the start of the field",
    "touch_outside": "the area outside the sheet",
    "confirm_button": "the dialog's confirming button",
    "edit": "the text field",
}
_IGNORED = word_set(
    "not inRoot withEffectiveVisibility isDisplayingAtLeast getInstance getInstrumentation"
    " createComposeRule createAndroidComposeRule createEmptyComposeRule pkg packageName"
    " withFailureHandler"
)
_TAGS = re.compile(r"Tag|^res$|[rR]esource(Id|Name)|^withKey$")
_CLASSES = re.compile(r"[cC]lassName|^clazz$|[iI]nstanceOf|AssignableFrom|^class$|^java$|^isA$")
_TEXTS = re.compile(r"[tT]ext|[dD]esc(?!end)|Hint|Substring|Title|Label|Name$")
_INDEXED = re.compile(r"[pP]osition|[iI]ndex|[cC]hildAt|^nth|Nth|^get$|^\[\]$|^instance$|Item|Row")
_AROUND = re.compile(r"DescendantOf|Ancestor|Parent$|^inAdapterView$|^isIn$")
_ROOTS = re.compile(r"on(View|Data|Node|AllNodes)|find(View|Objects?$)|getView")
_PACKAGE_NAME = re.compile(r"android|[a-z]+(\.[a-z]\w*){2,}|com\.\w+")
_INSIDE = re.compile(r"^(has|with)(Any)?(Descendant|Child)$")


class _Role(Enum):
    TEXT = auto()
    TAG = auto()
    CLASS = auto()
    ANY = auto()


@dataclass
class Target:
    # As the app shows it.
    label: str = ""
    # Made from an id, a tag or a constant.
    name: list[str] = field(default_factory=list)
    noun: str = ""
    # Wording that needs nothing more.
    known: str = ""
    index: int | None = None
    # The label comes from a layout, and names the view rather than its present content.
    captioned: bool = False
    inside: "Target | None" = None
    beside: "Target | None" = None
    # It is singled out by something that cannot be put into words.
    obscure: bool = False

    @property
    def is_blank(self) -> bool:
        return not (self.label or self.name or self.noun or self.known) and self.index is None

    def phrase(self) -> str | None:
        """None if a person could not find it from any wording."""
        if self.is_blank or (self.obscure and not self.label):
            return None
        own = self._own_phrase()
        if self.beside and self.beside.label:
            return f"{own} next to {quoted(self.beside.label)}"
        around = self.inside
        if around and (around.index is not None or (around.label and not around.captioned)):
            place = around.phrase()
            return f"{own} of {place}" if place and around.label != self.label else own
        return None if around and around.obscure and not self.label else own

    def _own_phrase(self) -> str:
        if self.known:
            return self.known
        if self.label and not (self.captioned and self.noun == LIST):
            kind = self.noun if self.noun in (FIELD, "drop-down", "slider", "tab") else ""
            nth = f"{ordinal(self.index)} " if self.index and not self.captioned else ""
            return (
                f"the {nth}{quoted(self.label)} {kind}".strip()
                if kind or nth
                else quoted(self.label)
            )
        if self.name and self.name[0].isdigit() and self.noun:
            return " ".join([self.noun, *self.name])
        thing = " ".join([*self.name, self.noun]).strip()
        if self.index is None:
            return f"the {'text field' if thing == FIELD else thing}"
        if self.noun in (LIST, "drop-down", "pages") or not thing:
            return f"the {ordinal(self.index)} item" + (f" in the {thing}" if thing else "")
        return f"the {ordinal(self.index)} {thing}"


def read_target(words: AppWords, *matchers: Expr) -> Target:
    target = Target()
    for matcher in matchers:
        _Reader(words, target, set()).read(matcher, _Role.ANY)
    return target


def constant_words(expr: Expr) -> list[str]:
    """The words of `Tool.BRUSH`, or of a property of it."""
    root = list(expr.chain())[-1]
    last = root.name.rpartition(".")[2]
    constants = [part for part in root.name.split(".") if part.isupper() and len(part) > 1]
    if root.kind != "name" or resource_of(root):
        return []
    return words_of(
        constants[-1] if constants else last if last[:1].isupper() and "." in root.name else ""
    )


class _Reader:
    def __init__(self, words: AppWords, target: Target, seen: set[Expr]) -> None:
        self._words = words
        self._target = target
        self._seen = seen

    def _read_other(self, *matchers: Expr) -> Target:
        other = _Reader(self._words, Target(), self._seen)
        for matcher in matchers:
            other.read(matcher, _Role.ANY)
        return other._target

    def read(self, expr: Expr, role: _Role) -> None:
        # A builder's lambda leads back to the builder.
        if expr.kind in ("call", "object", "lambda") and expr in self._seen:
            return
        self._seen.add(expr)
        target = self._target
        kind, name = resource_of(expr) or ("", "")
        if kind.endswith("id"):
            self._read_id(name)
        elif kind in ("drawable", "color"):
            self._read_name(name)
        elif role is _Role.CLASS and expr.kind in ("name", "literal"):
            target.noun = target.noun or _noun_of(words_of(expr.text or expr.name))
        elif expr.kind == "literal" and expr.text is None:
            return
        elif expr.kind in ("call", "object") and not self._is_text(expr, role):
            self._read_call(expr, role)
        elif expr.kind == "lambda":
            for statement in expr.args:
                self.read(statement, role)
        else:
            self._read_value(expr, role)

    def _is_text(self, call: Expr, role: _Role) -> bool:
        if re.match(r"with|has|on[A-Z]|is|contains|equalTo|(starts|ends)With|.*Of$", call.name):
            return False
        if role is _Role.ANY:
            return "tring" in call.name and text_of(call, self._words) is not None
        return role is not _Role.CLASS and call.name != "either"

    def _read_value(self, expr: Expr, role: _Role) -> None:
        target = self._target
        text = text_of(expr, self._words, placeholders=role is _Role.TEXT)
        if role is _Role.TAG and (tag := text or _last_name(expr)):
            self._read_tag(tag)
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

    def _read_tag(self, tag: str) -> None:
        name = tag.rpartition(":id/")[2]
        if ":id/" in tag or self._words.view(name):
            self._read_id(name)
        elif "{{" not in tag and not _PACKAGE_NAME.fullmatch(tag):
            self._read_name(tag)

    def _read_id(self, name: str) -> None:
        target = self._target
        view = self._words.view(name)
        if view is None and name in _PLATFORM_VIEWS:
            target.known = "" if target.label else _PLATFORM_VIEWS[name]
            return
        if target.name or target.noun == LIST:
            # The first id was a list's, and this one is a part of its row.
            row = Target(name=target.name, noun=target.noun, index=target.index)
            target.inside = target.inside or row
            target.name, target.noun, target.index = [], "", None
        self._read_name(name)
        if view:
            target.noun = _noun_of(words_of(view.widget)) or target.noun
            if view.caption and not target.label:
                target.label, target.captioned = view.caption, True

    def _read_name(self, identifier: str) -> None:
        words = words_of(identifier)
        self._target.noun = self._target.noun or _noun_of(words)
        naming = [w for w in words if w not in _CODE_WORDS and not _is_widget_word(w, words)]
        self._target.name = list(dict.fromkeys(naming)) or self._target.name

    def _read_call(self, call: Expr, role: _Role) -> None:
        target, name = self._target, call.name
        if name in _IGNORED:
            if call.receiver and name in ("inRoot", "withFailureHandler"):
                self.read(call.receiver, role)
            return
        if not call.args and (constant := constant_words(call)) and role is not _Role.CLASS:
            target.name = constant
            return
        if name == "either":
            target.obscure = True
            return
        if name == "anyOf" and call.args:
            self.read(call.args[0], role)
            return
        if call.receiver and call.receiver.kind in ("call", "object") and not _ROOTS.match(name):
            self.read(call.receiver, role)
        elif call.receiver and (role is _Role.CLASS or name in ("class", "java")):
            self.read(call.receiver, _Role.CLASS)
        if "Sibling" in name:
            target.beside = self._read_other(*call.args)
        elif _AROUND.search(name) and name != "inAdapterView":
            target.inside = target.inside or self._read_other(*call.args)
        elif _INSIDE.match(name):
            self._read_content(self._read_other(*call.args))
        else:
            self._read_arguments(call, role)

    def _read_content(self, inner: Target) -> None:
        target = self._target
        if inner.label and (not target.label or target.captioned):
            target.label, target.captioned = inner.label, inner.captioned
        target.name = target.name or inner.name
        target.obscure |= inner.obscure

    def _read_arguments(self, call: Expr, role: _Role) -> None:
        target, name = self._target, call.name
        for pattern, found in ((_CLASSES, _Role.CLASS), (_TAGS, _Role.TAG), (_TEXTS, _Role.TEXT)):
            if pattern.search(name):
                role = found
                break
        if not call.args or call.kind == "object" or re.match("K[A-Z]", name):
            target.noun = target.noun or (FIELD if "SetText" in name else _noun_of(words_of(name)))
        if name in ("onFirst", "onLast", "first", "last", "firstChild", "lastChild"):
            target.index = -1 if "ast" in name else 0
        for argument in call.args:
            if type(argument.value) is not int:
                self.read(argument, role)
            elif _INDEXED.search(name) or re.search("Text$|Button$", name):
                target.index = argument.value
            elif not name.startswith("wait"):
                target.obscure = True
        if "Hint" in name:
            target.noun = FIELD


def _last_name(expr: Expr) -> str:
    """`save_button` of `Tags.save_button`."""
    return expr.name.rpartition(".")[2] if expr.kind in ("name", "call") and not expr.args else ""


def _noun_of(words: list[str]) -> str:
    joined = "".join(words)
    for compound in ("floating", "radio", "checkbox", "edittext"):
        if compound in joined:
            return _NOUNS[compound]
    return next(
        (_NOUNS[w] for w in reversed(words) if _is_widget_word(w, words) and w in _NOUNS), ""
    )


def _is_widget_word(word: str, words: list[str]) -> bool:
    """In `edit_text` both words name the widget, but in `edit_note` neither does."""
    pairs = set(pairwise(words))
    if word in ("edit", "text"):
        return ("edit", "text") in pairs or (
            word == "text" and bool({"view", "field"} & set(words))
        )
    if word == "complete":
        return ("auto", "complete") in pairs
    return word in _NOUNS
