"""Reads Kotlin and Java into one set of declarations and one syntax tree."""

from espressogym.source.declarations import SourceFile
from espressogym.source.languages.java_declarations import JavaReader
from espressogym.source.languages.kotlin_declarations import KotlinReader


def read_source(path: str, source: bytes) -> SourceFile:
    is_kotlin = path.endswith(".kt")
    file = SourceFile(path, source, "kotlin" if is_kotlin else "java")
    file.reader = reader = KotlinReader(file) if is_kotlin else JavaReader(file)
    reader.read_declarations()
    return file
