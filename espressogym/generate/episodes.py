"""Adds each case's methods to its test file, and maps the result's lines back to the original."""

import difflib
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from espressogym.generate.method import TAG, episode_method, template, untouched_method
from espressogym.generate.plan import plan_episode
from espressogym.generate.program import GeneratedCase, describe_case
from espressogym.source.analysis import AnalysedTest
from espressogym.source.declarations import Class, Property, SourceFile
from espressogym.source.languages import read_source
from espressogym.source.languages.kotlin_mask import ARGUMENTS
from espressogym.source.project import SourceProject
from espressogym.spec.label import Label
from espressogym.spec.reasons import Rejection

_ROW_NAMES = re.compile(rb"@(?:Parameterized\.)?Parameters(" + ARGUMENTS.pattern + rb")")
_RULE_ANNOTATION = re.compile(rb"(@(?:get:|field:)?Rule\b(?:" + ARGUMENTS.pattern + rb")?)")
_RETRY_RULE = re.compile(r"=\s*(new\s+)?Retry\w*\([^()]*\);?$")


@dataclass(frozen=True)
class Origin:
    # None for a line that no case added or marked.
    case_id: str | None
    # In the original file.
    line: int


@dataclass(frozen=True)
class GeneratedFile:
    source: bytes
    cases: dict[str, GeneratedCase | Rejection]
    # One for each line of `source`.
    origins: tuple[Origin, ...]

    def origin(self, line: int) -> Origin:
        """Where the line of a compile error or a stack frame came from."""
        return self.origins[min(max(line, 1), len(self.origins)) - 1]


def generate_file(
    project: SourceProject,
    path: str,
    labelled: Sequence[tuple[AnalysedTest, Label]],
    marked_source: bytes,
) -> GeneratedFile:
    cases: dict[str, GeneratedCase | Rejection] = {}
    # By class: the tagged text to add, with the case that it belongs to.
    members: dict[Class, list[tuple[str | None, str]]] = {}
    for test, label in sorted(labelled, key=lambda pair: pair[1].start.line):
        plan = plan_episode(test, label)
        if isinstance(plan, Rejection):
            cases[label.id] = plan
            continue
        assert test.function
        assert test.function.owner
        untouched, episode = _method_names(test)
        cases[label.id] = describe_case(plan, project, untouched, episode)
        members.setdefault(test.function.owner, []).extend(
            [
                (label.id, untouched_method(test.function, untouched)),
                (label.id, episode_method(plan, episode)),
            ]
        )
    for owner, added in members.items():
        if any(
            "Timeout" in rule.text
            for level in project.symbols.lineage(owner)
            for rule in _rules(level)
        ):
            extension = "kt" if owner.file.language == "kotlin" else "java"
            added.append((None, template(f"lift_timeouts.{extension}.j2").render()))
    marked = read_source(path, marked_source)
    origins = _marked_origins(project.corpus.sources[path], marked_source, labelled)
    source = _without_retries_and_row_names(marked) if members else marked_source
    ends = {declared.binary_name: declared.end - 1 for declared in marked.all_classes()}
    for owner in sorted(members, key=lambda owner: -ends[owner.binary_name]):
        source = _insert(source, ends[owner.binary_name], members[owner], origins)
    return GeneratedFile(source, cases, tuple(origins))


def bases_without_retries(tests: Iterable[AnalysedTest]) -> dict[str, bytes]:
    """By path: each other file that would give one of these tests a retry rule, without it."""
    files = {
        level.file.path: level.file
        for test in tests
        if test.runnable_class
        for level in test.symbols.lineage(test.runnable_class)
        if level.file.path != test.ref.path and _retry_rules(level)
    }
    return {path: _without_retries_and_row_names(file) for path, file in files.items()}


def _method_names(test: AnalysedTest) -> tuple[str, str]:
    """JUnit 3 needs the original name to stay in front."""
    assert test.function
    assert test.function.owner
    base = re.sub(r"\W", "_", test.function.name, flags=re.ASCII)
    if base != test.function.name or base[0].isdigit():
        base = f"test_{base}_{test.file.line(test.function.name_start)}"
    while test.symbols.in_class(test.function.owner, f"{base}_episode") or test.symbols.in_class(
        test.function.owner, f"{base}_untouched"
    ):
        base += "_"
    return f"{base}_untouched", f"{base}_episode"


def _rules(declared: Class) -> list[Property]:
    return [rule for rule in declared.properties.values() if "Rule" in rule.annotations]


def _retry_rules(declared: Class) -> list[Property]:
    return [rule for rule in _rules(declared) if _RETRY_RULE.search(rule.text)]


def _without_retries_and_row_names(file: SourceFile) -> bytes:
    """A retry would hide a flaky test, and a row can be selected only under its default name."""
    source = bytearray(file.source)
    retries = [rule for declared in file.all_classes() for rule in _retry_rules(declared)]
    annotations = (_RULE_ANNOTATION.search(file.source, rule.start, rule.end) for rule in retries)
    for found in filter(None, (*annotations, *_ROW_NAMES.finditer(file.source))):
        source[found.start(1) : found.end(1)] = re.sub(rb"[^\r\n]", b" ", found[1])
    return bytes(source)


def _marked_origins(
    original: bytes, marked: bytes, labelled: Sequence[tuple[AnalysedTest, Label]]
) -> list[Origin]:
    owners = {
        line: label.id
        for test, label in labelled
        if (function := test.function)
        for line in range(test.file.line(function.start), test.file.line(function.end) + 1)
    }
    matcher = difflib.SequenceMatcher(None, original.split(b"\n"), marked.split(b"\n"))
    lines = [
        min(first + offset, max(last - 1, first)) + 1
        for _, first, last, marked_first, marked_last in matcher.get_opcodes()
        for offset in range(marked_last - marked_first)
    ]
    return [Origin(owners.get(line), line) for line in lines]


def _insert(
    source: bytes, offset: int, members: list[tuple[str | None, str]], origins: list[Origin]
) -> bytes:
    """Puts members before a class's closing brace, and their lines' origins into `origins`."""
    at = source.count(b"\n", 0, offset)
    line = origins[at].line
    lines, added = [""], []
    for case_id, member in members:
        for text in f"    {member}\n".split("\n"):
            tags = TAG.findall(text)
            line = int(tags[-1]) if tags else line
            lines.append(TAG.sub("", text))
            added.append(Origin(case_id, line))
    origins[at + 1 : at + 1] = [*added[:-1], origins[at]]
    newline = "\r\n" if b"\r\n" in source else "\n"
    return source[:offset] + newline.join(lines).encode() + source[offset:]
