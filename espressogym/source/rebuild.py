"""Writes source that makes a value again without touching the app."""

import json
import re

from espressogym.source import syntax
from espressogym.source.declarations import Class, Language, SourceFile
from espressogym.source.interpret.objects import Instance, Named
from espressogym.source.values import Expr

# Compose's throwing waits, with the number of arguments that precede the timeout.
_TIMEOUT_INDEX = {
    "waitUntil": 0,
    "waitUntilAtLeastOneExists": 1,
    "waitUntilExactlyOneExists": 1,
    "waitUntilDoesNotExist": 1,
    "waitUntilNodeCount": 2,
}


def quoted(text: str, language: Language) -> str:
    escaped = (
        json.dumps(text).replace("\\f", "\\u000c") if language == "kotlin" else json.dumps(text)
    )
    return escaped.replace("$", "\\$") if language == "kotlin" else escaped


def rebuilt(value: Expr, file: SourceFile, *, by_variable: bool = True) -> str | None:
    """As it can be written in the test, or None if there is no safe way."""
    if value.variable and by_variable:
        return value.variable
    if value.kind == "literal" and not isinstance(value.value, float):
        return str(value) if value.text is None else quoted(value.text, file.language)
    if isinstance(value, Named):
        is_portable = "." in value.qualified and value.qualified[0].islower()
        return value.qualified if is_portable and not value.name.endswith("class") else None
    if not isinstance(value, Instance) or not _is_accessible(value.declaration, file):
        return None
    declared, is_java = value.declaration, file.language == "java"
    if declared.is_singleton:
        is_object = declared.node.type == "object_declaration"
        return declared.qualified_name + (".INSTANCE" if is_java and is_object else "")
    args = [rebuilt(argument, file) for argument in value.args]
    if not value.rebuildable or None in args or (value.keywords and is_java):
        return None
    if not _has_public_constructor(declared, len(args), file):
        return None
    keywords = value.keywords or (None,) * len(args)
    listed = ", ".join(f"{k} = {a}" if k else str(a) for k, a in zip(keywords, args, strict=True))
    diamond = "<>" if is_java and _type_parameters(declared) else ""
    return f"{'new ' * is_java}{declared.qualified_name}{diamond}({listed})"


def polled_once(call: syntax.Call, file: SourceFile) -> str | None:
    """A Compose wait with its timeout cut to a millisecond."""
    if call.name not in _TIMEOUT_INDEX or file.language != "kotlin" or call.name in file.functions:
        return None
    args = call.args[: -1 if call.trailing else None]
    texts = [file.text(argument.start, argument.end) for argument in args]
    keywords = list(call.keywords[: len(args)] or [None] * len(args))
    index = _TIMEOUT_INDEX[call.name] + (call.name == "waitUntil" and "".join(texts)[:1] == '"')
    if "timeoutMillis" in keywords:
        texts[keywords.index("timeoutMillis")] = "1"
    elif index < len(args) and not keywords[index]:
        texts[index] = "1"
    else:
        texts, keywords = [*texts, "1"], [*keywords, "timeoutMillis"]
    listed = ", ".join(f"{k} = {t}" if k else t for k, t in zip(keywords, texts, strict=True))
    condition = " " + file.text(call.args[-1].start, call.end) if call.trailing else ""
    return f"{file.text(call.start, call.name_start)}{call.name}({listed}){condition}"


def _is_accessible(declared: Class, file: SourceFile) -> bool:
    for level in declared.nesting:
        if not level.name or "inner" in level.modifiers:
            return False
        if level.file.language == "java" and level.owner and "static" not in level.modifiers:
            return False
        if level.file is not file and not _is_visible(level.modifiers, level.file, file):
            return False
    return True


def _type_parameters(declared: Class) -> list[str]:
    # From the original text, since the Kotlin mask may have hidden them from the parser.
    after_name = declared.text.partition(f"class {declared.name}")[2]
    if not after_name.startswith("<"):
        return []
    return re.findall(r"(?:^<|,)\s*(?:in |out )?(\w+)", re.split(r"[({]", after_name)[0])


def _has_public_constructor(declared: Class, count: int, file: SourceFile) -> bool:
    if not declared.constructors:
        return count == 0 and not _type_parameters(declared)
    for constructor in declared.constructors:
        parameters = constructor.signature.parameters
        # Java cannot leave out a Kotlin default.
        fits = count == len(parameters) or (file.language == "kotlin" and count < len(parameters))
        types = re.findall(r"\w+", " ".join(parameter.type for parameter in parameters[:count]))
        infers_types = set(_type_parameters(declared)) <= set(types)
        if fits and infers_types and _is_visible(constructor.modifiers, declared.file, file):
            return True
    return False


def _is_visible(modifiers: frozenset[str], home: SourceFile, user: SourceFile) -> bool:
    if home.language == "java" and "public" not in modifiers and home.package != user.package:
        return False
    return modifiers.isdisjoint({"private", "protected"})
