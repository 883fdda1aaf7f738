"""POSIX regular expressions, in Python's spelling."""

import re

from espressogym.device.adbd.shell.process import Process

_CLASSES = {
    "[:alnum:]": "a-zA-Z0-9",
    "[:alpha:]": "a-zA-Z",
    "[:blank:]": r" \t",
    "[:digit:]": "0-9",
    "[:lower:]": "a-z",
    "[:space:]": r"\s",
    "[:upper:]": "A-Z",
    "[:xdigit:]": "0-9a-fA-F",
}
_TOKEN = re.compile(r"\[\^?\]?(?:\[:\w+:\]|[^\]])*\]|\\.|.", re.DOTALL)
# Operators in an extended expression, and in a basic one only after a backslash.
_SWAPPED = "(){}|+?"


def compile_pattern(
    process: Process, pattern: str, *, extended: bool, flags: int = 0, around: str = "{}"
) -> re.Pattern[str]:
    translated = "".join(_translate(token, extended) for token in _TOKEN.findall(pattern))
    try:
        return re.compile(around.format(translated), flags)
    except (re.error, OverflowError) as error:
        raise process.error(f"bad regex '{pattern}': {error}", 2) from None


def _translate(token: str, extended: bool) -> str:
    if len(token) > 2:
        members = re.sub(
            r"\[:\w+:\]|[\\\[]", lambda found: _CLASSES.get(found[0], f"\\{found[0]}"), token[1:-1]
        )
        return f"[{members}]"
    if token in (r"\<", r"\>"):
        return r"\b"
    if not extended and token[-1] in _SWAPPED:
        return token[-1] if len(token) == 2 else f"\\{token}"
    return token
