"""The thing on screen that a test acts on or checks, as a person would refer to it."""

from dataclasses import dataclass, field

from espressogym.label.goal.english import ordinal, quoted
from espressogym.label.goal.identifiers import BUTTON, DROP_DOWN, FAB, FIELD, ICON, LIST, PAGES, TAB

# The nouns that say nothing without a name.
_COMMONPLACE = ("", BUTTON, ICON, TAB)


@dataclass
class Target:
    # As the app shows it.
    label: str = ""
    # The label comes from a layout, and names the view rather than its present content.
    captioned: bool = False
    # Made from an id, a tag or a constant.
    name: list[str] = field(default_factory=list)
    noun: str = ""
    # Wording that needs nothing more.
    known: str = ""
    index: int | None = None
    inside: "Target | None" = None
    beside: "Target | None" = None
    # It is singled out by something that cannot be put into words.
    obscure: bool = False
    # The words of the drawable that sets it apart from views with the same caption.
    picture: list[str] = field(default_factory=list)
    # Another view shows the same text, so its name is needed too.
    has_twin: bool = False

    @property
    def is_blank(self) -> bool:
        return not (self.label or self.name or self.noun or self.known) and self.index is None

    @property
    def in_app_words(self) -> bool:
        """A person can match its phrase with the screen, and need not guess from a name."""
        placed = self.index is not None or (self.beside and self.beside.label)
        return bool(self.label or self.known or placed or self.noun == FAB)

    def phrase(self) -> str | None:
        """None if a person could not find it from any wording."""
        around = self.inside
        if self.is_anonymous and not (self.beside and self.beside.label):
            return None
        if (self.obscure or (around and around.obscure)) and (self.captioned or not self.label):
            return None
        own = self._own_phrase()
        if self.picture:
            own += f" with the {' '.join(self.picture)} picture"
        if self.beside and self.beside.label and self.beside.label != self.label:
            return f"{own} next to {quoted(self.beside.label)}"
        if around and (around.index is not None or (around.label and not around.captioned)):
            place = around.phrase()
            return f"{own} of {place}" if place and around.label != self.label else own
        return own

    @property
    def is_anonymous(self) -> bool:
        named = self.label or self.name or self.known or self.index is not None
        return not named and self.noun in _COMMONPLACE

    def _own_phrase(self) -> str:
        if self.known:
            return self.known
        if self.has_twin:
            return f"the {' '.join(self.name)} {quoted(self.label)}"
        is_container = self.noun in (LIST, DROP_DOWN, PAGES) and self.index is not None
        if self.label and not (self.captioned and (is_container or self.noun == LIST)):
            kind = f" {self.noun}" if self.noun in (FIELD, DROP_DOWN, TAB) else ""
            nth = f"{ordinal(self.index)} " if self.index else ""
            return f"the {nth}{quoted(self.label)}{kind}" if kind or nth else quoted(self.label)
        if self.name and self.name[0].isdigit() and self.index is None:
            return " ".join([self.noun or "item", *self.name])
        noun = self.noun or ("" if len(self.name) > 1 or self.index is not None else "control")
        thing = " ".join([*self.name, noun]).strip()
        if self.index is None:
            return f"the {'text field' if thing == FIELD else thing}"
        if is_container:
            return f"the {ordinal(self.index)} item in the {thing}"
        return f"the {ordinal(self.index)} {thing or 'item'}"
