"""The tests of a repository."""

import logging
import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path

from espressogym.source.analysis import AnalysedTest
from espressogym.source.corpus import Corpus
from espressogym.source.declarations import Class, Function, SourceFile
from espressogym.source.languages.lowering import without_comments_and_strings
from espressogym.source.resources import Resources
from espressogym.source.symbols import Symbols
from espressogym.spec.errors import EspressoGymError
from espressogym.spec.label import TestRef

log = logging.getLogger(__name__)

_TEST_ANNOTATION = re.compile(rb"@(?:org\.junit\.)?Test\b")
_NEXT_METHOD = re.compile(rb"(?:fun|void)\s+(`[^`\n]+`|[\w\x80-\xff]+)")
_CLASS_NAME = re.compile(rb"\bclass\s+([\w\x80-\xff]+)")
_JUNIT3_BASE = re.compile(
    r"android\.test\.|junit\.framework\.|\w*(Instrumentation|Android)TestCase"
)
_HOST_RUNNER = re.compile(r"Robolectric\w*Runner|^(?!.*ESPRESSO).*\bROBOLECTRIC\b")


class SourceProject:
    def __init__(self, root: Path) -> None:
        if not root.is_dir():
            raise EspressoGymError(f"{root} is not a folder. Give the root of a repository.")
        self.root = root
        self.corpus = Corpus(root)
        self.symbols = Symbols(self.corpus)

    @cached_property
    def resources(self) -> Resources:
        return Resources(self.root)

    def tests(self, paths: Iterable[str] | None = None) -> Iterator[AnalysedTest]:
        """Every test method, UI test or not, by file and then in the file's order."""
        for path in self.corpus.sources if paths is None else paths:
            source = self.corpus.sources.get(path, b"")
            if b"Test" in source:
                yield from self._tests_of(path)

    def test(self, ref: TestRef) -> AnalysedTest | None:
        return next((test for test in self.tests([ref.path]) if test.ref == ref), None)

    def _tests_of(self, path: str) -> Iterator[AnalysedTest]:
        reaches_ui = path in self.corpus.reaching_ui
        file = self.corpus.file(path, keep=reaches_ui)
        layout = self.corpus.layout
        on_device = layout.runs_on_device(path)
        functions = self._test_functions(file)
        for function in functions:
            assert function.owner
            ref = TestRef(path=path, class_name=function.owner.name, method=function.name)
            can_run = on_device and not self._needs_host(function)
            yield AnalysedTest(ref, file, function, self.symbols, reaches_ui, can_run, layout)
        for ref in _lost_tests(file, functions):
            if reaches_ui:
                log.warning("Could not parse the test %s in %s.", ref.method, path)
            yield AnalysedTest(ref, file, None, self.symbols, reaches_ui, on_device, layout)

    def _test_functions(self, file: SourceFile) -> list[Function]:
        found = [
            function
            for declared in file.all_classes()
            for overloads in declared.functions.values()
            for function in overloads
            if function.is_annotated_test or (function.is_test and self._is_junit3(declared))
        ]
        return sorted(found, key=lambda function: function.start)

    def _is_junit3(self, declared: Class) -> bool:
        lineage = self.symbols.lineage(declared)
        names = (level.file.imports.get(n, n) for level in lineage for n in level.supertypes)
        return any(map(_JUNIT3_BASE.match, names))

    def _needs_host(self, function: Function) -> bool:
        assert function.owner
        declarations = (function, *self.symbols.lineage(function.owner))
        return any(
            _HOST_RUNNER.search(a) for d in declarations for a in d.annotations.values() if a
        )


def _lost_tests(file: SourceFile, found: list[Function]) -> Iterator[TestRef]:
    """The tests that the text has and the parse tree lacks."""
    if len(_TEST_ANNOTATION.findall(file.source)) <= len(found):
        return
    code = without_comments_and_strings(file.source)
    for annotation in _TEST_ANNOTATION.finditer(code):
        offset = annotation.start()
        method = _NEXT_METHOD.search(code, offset)
        if method and not any(function.start <= offset < function.end for function in found):
            names = [b"", *_CLASS_NAME.findall(code, 0, offset)][-1], method[1].strip(b"`")
            class_name, name = (text.decode(errors="replace") for text in names)
            yield TestRef(path=file.path, class_name=class_name, method=name)
