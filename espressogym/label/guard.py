"""Proves that labelling added markers and changed nothing else."""

import filecmp
import re
import stat
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import zip_longest
from pathlib import Path, PurePosixPath

from espressogym.label.marker_sources import marker_sources
from espressogym.label.marks import ANNOTATION, CALLS, PACKAGE, Form, Mark, find_marks, other_uses
from espressogym.label.tokens import Gap, Lexed, LexError, Token, lex, line_at
from espressogym.label.trees import SOURCE_SUFFIXES, is_build_file, list_files
from espressogym.spec.errors import EspressoGymError

_NAMES = (CALLS, ANNOTATION, PACKAGE)
_DATA_ROOTS = {"assets", "res", "resources"}
_LINE_END = re.compile(r"\r\n?")
_MARKER_RULE = (
    "a marker takes plain string literals, and stands as a statement of its own before another"
)


@dataclass(frozen=True, order=True)
class Violation:
    path: str
    # In the changed file.
    line: int
    problem: str

    def __str__(self) -> str:
        return f"{self.path}:{self.line}: {self.problem}"


def check_trees(before: Path, after: Path) -> list[Violation]:
    """The first forbidden difference of each file. Empty if the guard passes."""
    for tree in (before, after):
        if not tree.is_dir():
            raise EspressoGymError(
                f"{tree} is not a folder. Give the two project trees to compare."
            )
    # It trusts a size and a time that it has seen before.
    filecmp.clear_cache()
    try:
        return sorted(_compare_trees(before, after))
    except OSError as error:
        raise EspressoGymError(
            f"Cannot read {error.filename}: {error.strerror}. The guard must see every file."
        ) from None


def check_file(path: str, before: bytes | None, after: bytes | None) -> Violation | None:
    """Compares two versions of a plain file, named from the project's root. None is no file."""
    name = PurePosixPath(path)
    if before == after or is_build_file(name):
        return None
    if after is None:
        return Violation(path, 1, "the file was removed")
    if before is None:
        problem = "the file is new, and is no build file or unchanged marker source"
        return None if _is_marker_source(name, after) else Violation(path, 1, problem)
    if name.suffix in SOURCE_SUFFIXES and not _DATA_ROOTS & _source_roots(name):
        return check_source(path, before, after)
    pairs = enumerate(zip_longest(before.split(b"\n"), after.split(b"\n")), start=1)
    return Violation(path, next(line for line, (a, b) in pairs if a != b), "the file changed")


def check_source(path: str, before: bytes, after: bytes) -> Violation | None:
    """Compares two versions of one Kotlin or Java file. Only markers and indentation may differ."""
    if before == after:
        return None
    source = before
    try:
        old = lex(source, kotlin=path.endswith(".kt"))
        source = after
        new = lex(source, kotlin=old.kotlin)
    except LexError as error:
        return Violation(path, line_at(source, error.offset), f"cannot be read safely: {error}")
    marks = find_marks(new)
    found = _first_difference(old, new, marks) or _name_clash(new, marks)
    return Violation(path, line_at(after, found[0]), found[1]) if found else None


def _compare_trees(before: Path, after: Path) -> Iterator[Violation]:
    old_files, new_files = list_files(before, before), list_files(after, before)
    marked = False
    for path in old_files.keys() | new_files.keys():
        old, new = old_files.get(path), new_files.get(path)
        if problem := _entry_problem(old, new, before / path, after / path):
            yield Violation(str(path), 1, problem)
        elif stat.S_ISREG(new or old or 0) and not (
            old and new and filecmp.cmp(before / path, after / path, shallow=False)
        ):
            found = check_file(
                str(path),
                (before / path).read_bytes() if old else None,
                (after / path).read_bytes() if new else None,
            )
            yield from [found] if found else []
            marked |= not found and path.suffix in SOURCE_SUFFIXES
    if marked:
        for path in new_files:
            if path.suffix in SOURCE_SUFFIXES and (after / path).is_file():
                yield from find_impostor(path, (after / path).read_bytes())


def _entry_problem(old: int | None, new: int | None, before: Path, after: Path) -> str | None:
    """Judges all but the content of plain files. `old` and `new` are modes."""
    if old and new and stat.S_ISREG(old) and stat.S_ISREG(new):
        switched = (old ^ new) & stat.S_IXUSR and after.name != "gradlew"
        return "the executable bit changed" if switched else None
    if not (old and new):
        return None if stat.S_ISREG(old or new or 0) else "a link or special file came or went"
    if stat.S_IFMT(old) != stat.S_IFMT(new):
        return "a file and a link changed places"
    moved = stat.S_ISLNK(new) and before.readlink() != after.readlink()
    return "the link points elsewhere" if moved else None


def _source_roots(path: PurePosixPath) -> set[str]:
    """The ROOT of each src/SET/ROOT on the way."""
    return {root for src, root in zip(path.parts, path.parts[2:], strict=False) if src == "src"}


def _is_marker_source(path: PurePosixPath, content: bytes) -> bool:
    return (
        path.parent.name == PACKAGE
        and not _DATA_ROOTS & _source_roots(path)
        and path.name in marker_sources()
        and content.replace(b"\r\n", b"\n") == marker_sources()[path.name]
    )


def _first_difference(old: Lexed, new: Lexed, marks: list[Mark]) -> tuple[int, str] | None:
    for old_tokens, new_tokens in (
        (_unmarked(old, _genuine(find_marks(old))), _unmarked(new, marks)),
        (_comments(old), _comments(new)),
    ):
        for was, now in zip_longest(old_tokens, new_tokens):
            if was is None or now is None or not _same(was, now):
                token = now[0] if now else None
                return token.start if token else len(new.source), _describe(was and was[0], token)
    return None


# A token, and the gap before it where that can change the meaning.
_Spaced = tuple[Token, Gap | None]


def _comments(lexed: Lexed) -> Iterator[_Spaced]:
    return ((comment, None) for comment in lexed.comments)


def _unmarked(lexed: Lexed, marks: list[Mark]) -> Iterator[_Spaced]:
    marked = {index: mark for mark in marks for index in mark.span}
    previous, first_skipped = "", None
    for index, token in enumerate(lexed.code):
        if index in marked:
            first_skipped = index if first_skipped is None else first_skipped
            continue
        gap: Gap | None = lexed.code[index if first_skipped is None else first_skipped].gap
        after_declaration_mark = index - 1 in marked and marked[index - 1].form is not Form.CALL
        if previous in ("", "{", ";", "->") or token.text == "}" or after_declaration_mark:
            gap = None
        elif not lexed.kotlin and gap is Gap.NEWLINE:
            gap = Gap.SPACE
        yield token, gap
        previous, first_skipped = token.text, None


def _same(was: _Spaced, now: _Spaced) -> bool:
    if was[1] is not now[1] and None not in (was[1], now[1]):
        return False
    old, new = was[0].text, now[0].text
    return old == new or _LINE_END.sub("\n", old) == _LINE_END.sub("\n", new)


def _describe(was: Token | None, now: Token | None) -> str:
    if was and now and was.text == now.text:
        return f"the spacing before {_show(now)} changed"
    change = f"{_show(now)} stands where the original has {_show(was)}"
    return f"{change}; {_MARKER_RULE}" if now and now.text in (*_NAMES, "@") else change


def _show(token: Token | None) -> str:
    return repr(token.text[:60].encode("latin-1").decode(errors="replace")) if token else "nothing"


def _name_clash(lexed: Lexed, marks: list[Mark]) -> tuple[int, str] | None:
    for name in dict.fromkeys(mark.name for mark in marks):
        if uses := other_uses(lexed, marks, name):
            return (
                lexed.code[uses[0]].start,
                f"{name} is used here as something other than a marker; {_MARKER_RULE}, and is"
                f" written {PACKAGE}.{CALLS} where the short name is taken",
            )
    genuine = _genuine(marks)
    for mark in marks:
        if mark not in genuine:
            return lexed.code[mark.span.start].start, f"import {PACKAGE}.{mark.name} is missing"
    return None


def _genuine(marks: list[Mark]) -> list[Mark]:
    """Without its import, what looks like a marker is the app's own code."""
    known = {PACKAGE, *(mark.name for mark in marks if mark.form is Form.IMPORT)}
    return [mark for mark in marks if mark.name in known]


def find_impostor(path: PurePosixPath, source: bytes) -> Iterator[Violation]:
    """Code that was there all along, and that a new marker could call in place of the no-op."""
    if CALLS.encode() not in source and not re.search(rb"[^.]\bespressogym\b[^.]", source):
        return
    try:
        lexed = lex(source, kotlin=path.suffix == ".kt")
    except LexError as error:
        yield Violation(str(path), line_at(source, error.offset), f"cannot be read safely: {error}")
        return
    code = [token.text for token in lexed.code]
    if any(code == [t.text for t in lex(s, kotlin=False).code] for s in marker_sources().values()):
        return
    in_marker_package = any(
        text == "package" and lexed.text(index + 1) == PACKAGE and lexed.text(index + 2) != "."
        for index, text in enumerate(code)
    )
    for index, token in enumerate(lexed.code):
        if token.text.strip("`") in (CALLS, PACKAGE) and _declares(lexed, index, in_marker_package):
            problem = f"this {token.text} could be called in place of the no-op marker"
            yield Violation(str(path), line_at(source, token.start), problem)
            return


def _declares(lexed: Lexed, index: int, in_marker_package: bool) -> bool:
    """A member outranks an import, and can be inherited from another file."""
    before, after = lexed.text(index - 1), lexed.text(index + 1)
    if before in ("val", "var") or (before == "." and lexed.text(index - 3) in ("val", "var")):
        return True
    if before in ("class", "object", "interface", "enum", "record", "typealias"):
        return in_marker_package or lexed.code[index].opener >= 0
    return not lexed.kotlin and lexed.code[index].opener >= 0 and before != "." and after in "=;"
