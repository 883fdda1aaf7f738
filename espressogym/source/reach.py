"""A quick look at words alone, which spares the interpreter the code that cannot act.

It errs only towards "may act": any mention of a name counts, whatever the name resolves to.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache, cached_property

from espressogym.source.corpus import Corpus
from espressogym.source.declarations import Declaration, SourceFile
from espressogym.source.vocabulary.gestures import verb_of

_TO_WORDS = bytes(b if b > 127 or chr(b).isalnum() or chr(b) == "_" else 32 for b in range(256))
_SETS_TEXT = re.compile(rb"\btext\s*=[^=]")
_ONLY_ESPRESSO_OR_COMPOSE = re.compile(
    rb"(perform|act|click|longClick)$|press(Back|Home)|open(ActionBar|Contextual)"
    rb"|perform(Click|Text|Ime|Scroll|Touch|Gesture|Mouse|Key|Semantics|Multi|Rotary|Custom|First)"
)
# Common words, which only Kakao and Barista use as gestures.
_AMBIGUOUS = {b"check", b"clear", b"close", b"down", b"keys", b"open", b"select", b"type"}
_OTHER_FRAMEWORKS = b"uiautomator kakao kaspresso barista robotium TouchUtils kappuccino".split()


class Reach:
    def __init__(self, corpus: Corpus) -> None:
        self._corpus = corpus
        self.may_act = cache(self._may_act)

    def _may_act(self, declared: Declaration) -> bool:
        return not self._acting_words.isdisjoint(self._words(declared))

    def _words(self, declared: Declaration) -> list[bytes]:
        text = declared.file.source[declared.start : declared.end]
        words = text.translate(_TO_WORDS).split()
        return [*words, b"setText"] if b"text" in words and _SETS_TEXT.search(text) else words

    @cached_property
    def _acting_words(self) -> set[bytes]:
        sources = {path: self._corpus.sources[path] for path in self._corpus.reaching_ui}
        mentions: dict[bytes, set[bytes]] = defaultdict(set)
        for path in sources:
            for name, declared in _named_parts(self._corpus.file(path)):
                named = name.encode().translate(_TO_WORDS).split()[-1:]
                for word in set(self._words(declared)):
                    mentions[word].update(named)
        text = b" ".join(sources.values())
        words = {b"setText", *text.translate(_TO_WORDS).split()}
        acting = {word for word in words if _ONLY_ESPRESSO_OR_COMPOSE.match(word)}
        if any(name in text for name in _OTHER_FRAMEWORKS):
            verbs = {word for word in words if verb_of(word.decode(errors="replace"))}
            is_terse = any(name in text for name in (b"kakao", b"barista"))
            acting |= verbs if is_terse else verbs - _AMBIGUOUS
        for path in sources:
            for alias, name in self._corpus.file(path).imports.items():
                mentions[name.rpartition(".")[2].encode()].add(alias.encode())
        pending = list(acting)
        while pending:
            callers = mentions[pending.pop()] - acting
            acting |= callers
            pending += callers
        return acting


def _named_parts(file: SourceFile) -> Iterator[tuple[str, Declaration]]:
    """Each piece of code that is no test, with a name that its users must mention."""
    for scope in (file, *file.all_classes()):
        yield from scope.properties.items()
        for name, overloads in scope.functions.items():
            yield from ((name, each) for each in overloads if name and not each.is_annotated_test)
    for declared in file.all_classes():
        implicit = (*declared.functions.get("invoke", ()), declared.properties.get("steps"))
        for part in (*declared.constructors, *declared.initializers, *filter(None, implicit)):
            yield from ((level.name, part) for level in declared.nesting)
