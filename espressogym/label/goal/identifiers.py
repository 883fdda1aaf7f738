"""What an id, a tag, a class name or a constant says in plain words."""

from itertools import dropwhile, pairwise

from espressogym.label.goal.english import words_of
from espressogym.label.tokens import word_set
from espressogym.source.texts import resource_of
from espressogym.source.values import Expr

FIELD, BUTTON, ICON, TAB, OPTION = "field", "button", "icon", "tab", "option"
FAB = "floating button"
SWITCH, CHECKBOX, LIST, DROP_DOWN, PAGES = "switch", "checkbox", "list", "drop-down", "pager"

_WIDGET_WORDS = {
    FIELD: "edit et edittext input textinput field textfield complete",
    BUTTON: "button btn bt command cta",
    FAB: "fab floating",
    SWITCH: "switch toggle",
    CHECKBOX: "checkbox cb toggleable",
    OPTION: "radio radiogroup",
    LIST: "list recycler recyclerview rv listview grid",
    DROP_DOWN: "spinner dropdown",
    "slider": "seek seekbar slider",
    PAGES: "pager viewpager",
    ICON: "image iv img icon ic",
    TAB: "tab tabs",
    "chip": "chip",
}
_NOUNS = {word: noun for noun, words in _WIDGET_WORDS.items() for word in words.split()}
_CODE_WORDS = word_set(
    "view views layout fragment activity container tv txt textview id tag test wrapper holder root"
    " frame action nav ll fl cl res baseline outline round filled dp px 18 24 36 48 vector"
)
# They name a view only if nothing else does.
_WEAK_WORDS = word_set("menu item navigation")
_WIDGET_PAIRS = {("edit", "text"), ("auto", "complete"), ("check", "box")}
_MAX_NAME_WORDS = 3
_ICON_TINTS = word_set("black white grey gray dark light")


def noun_of(identifier: str) -> str:
    """The kind of widget. The last word that names one wins."""
    words = words_of(identifier)
    for compound in ("floating", "radio", "checkbox", "edittext"):
        if compound in "".join(words):
            return _NOUNS[compound]
    return next((_NOUNS[w] for w in reversed(words) if w in _NOUNS and _is_widget(w, words)), "")


def name_of(identifier: str, *, file: str = "") -> list[str]:
    """`["start", "time"]` of `btnFilterStartTime`, in the layout `dialog_filter`."""
    words = words_of(identifier)
    naming = [w for w in words if w not in _CODE_WORDS and not _is_widget(w, words)]
    naming = list(dict.fromkeys([w for w in naming if w not in _WEAK_WORDS] or naming))
    prefix = set(words_of(file))
    own = list(dropwhile(lambda word: word in prefix, naming))
    return (own if own and not own[0].isdigit() else naming)[-_MAX_NAME_WORDS:]


def icon_name(drawable: str, *, file: str) -> list[str]:
    return [word for word in name_of(drawable, file=file) if word not in _ICON_TINTS]


def constant_words(expr: Expr) -> list[str]:
    """The words of `Tool.BRUSH`, or of a property of it."""
    root = list(expr.chain())[-1]
    if root.kind not in ("name", "object", "call") or root.args or resource_of(root):
        return []
    constants = [part for part in root.name.split(".") if part.isupper() and len(part) > 1]
    return words_of(constants[-1]) if constants else []


def _is_widget(word: str, words: list[str]) -> bool:
    """In `edit_text` both words name the widget, but in `edit_note` neither does."""
    pairs = set(pairwise(words))
    if word == "text":
        return bool(pairs & {("edit", "text"), *(("text", w) for w in ("view", "field", "input"))})
    if word in ("edit", "complete", "check", "box"):
        return any(word in pair for pair in pairs & _WIDGET_PAIRS)
    return word in _NOUNS
