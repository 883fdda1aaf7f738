"""The text filters that agents put in pipes."""

import base64
import re
from collections import deque
from collections.abc import AsyncIterator

from espressogym.device.adbd.commands.builtins import unescape
from espressogym.device.adbd.commands.patterns import compile_pattern
from espressogym.device.adbd.shell.process import Command, Process
from espressogym.device.adbd.streams import Capture, Reader, decode, encode


async def _lines(process: Process, names: list[str]) -> AsyncIterator[str]:
    async for _, reader in process.inputs(names):
        async for line in reader.lines():
            yield decode(line).removesuffix("\n")


async def _whole(process: Process, names: list[str]) -> bytes:
    content = Capture()
    async for _, reader in process.inputs(names):
        while chunk := await reader.read():
            await content.write(chunk)
    return bytes(content.data)


async def grep(process: Process) -> int:
    pairs, names = process.option_list("A:aB:C:cEe:Fhilm:noqsvwx", "line-buffered")
    options = dict(pairs)
    patterns = [value for name, value in pairs if name == "e"] or names[:1]
    names = names if "e" in options else names[1:]
    if not patterns:
        raise process.error("no REGEX", 2)
    extended = "E" in options or process.name == "egrep"
    if "F" in options:
        patterns, extended = [re.escape(pattern) for pattern in patterns], True
    pattern = compile_pattern(
        process,
        ("|" if extended else r"\|").join(patterns),
        extended=extended,
        flags=re.IGNORECASE if "i" in options else 0,
        around="^(?:{})$" if "x" in options else r"(?<!\w)(?:{})(?!\w)" if "w" in options else "{}",
    )
    found = 0
    async for name, reader in process.inputs(names):
        label = name if len(names) > 1 and "h" not in options else None
        count = await _search(process, reader, pattern, options, label)
        found += count
        if "c" in options:
            await process.print(f"{label}:{count}" if label else count)
        elif "l" in options and count:
            await process.print(name)
    return 2 if process.status else int(not found)


async def _search(
    process: Process,
    reader: Reader,
    pattern: re.Pattern[str],
    options: dict[str, str],
    label: str | None,
) -> int:
    before, after = (max(0, process.integer(options.get(k, options.get("C", "0")))) for k in "BA")
    most = 1 if options.keys() & set("lq") else process.integer(options.get("m", "-1"))
    recent: deque[tuple[int, str]] = deque(maxlen=min(before, 10_000))
    count = number = last_shown = owed = 0

    async def show(at: int, mark: str, text: str) -> None:
        nonlocal last_shown
        if options.keys() & set("clq"):
            return
        if (before or after) and last_shown and at > last_shown + 1:
            await process.print("--")
        last_shown = at
        fields = [label] * bool(label) + [str(at)] * ("n" in options)
        await process.print("".join(f"{field}{mark}" for field in fields) + text)

    while (count != most or owed) and (line := decode(await reader.line())):
        number, line = number + 1, line.removesuffix("\n")
        if count != most and bool(pattern.search(line)) != ("v" in options):
            count, owed = count + 1, after
            while recent:
                at, text = recent.popleft()
                await show(at, "-", text)
            matches = (found[0] for found in pattern.finditer(line) if found[0])
            for text in matches if "o" in options else [line]:
                await show(number, ":", text)
        elif owed:
            owed -= 1
            await show(number, "-", line)
        else:
            recent.append((number, line))
    return count


async def head_or_tail(process: Process) -> None:
    if process.arguments and re.fullmatch(r"-\d+", process.arguments[0]):
        process.arguments[0] = f"-n{process.arguments[0][1:]}"
    options, names = process.options("c:n:")
    amount = options.get("c", options.get("n", "10"))
    count = abs(process.integer(amount))
    if process.name == "tail":
        content = await _whole(process, names)
        start = max(count - 1, 0) if amount.startswith("+") else -count or len(content)
        lines = re.findall(rb"[^\n]*\n|[^\n]+", content)
        await process.io.stdout(content[start:] if "c" in options else b"".join(lines[start:]))
        return
    async for _, reader in process.inputs(names):
        left = count
        while left and (data := await (reader.read(left) if "c" in options else reader.line())):
            left -= len(data) if "c" in options else 1
            await process.io.stdout(data)


async def wc(process: Process) -> None:
    options, names = process.options("clw")
    for name in names or ["-"]:
        content = await _whole(process, [name])
        counts = {"l": content.count(b"\n"), "w": len(content.split()), "c": len(content)}
        shown = [str(count) for key, count in counts.items() if key in options or not options]
        if not process.status:
            await process.print(" ".join(shown + [name] * bool(names)))


async def sort(process: Process) -> None:
    options, names = process.options("nru")
    lines = decode(await _whole(process, names)).splitlines()

    def key(line: str) -> tuple[float, str]:
        number = re.match(r"\s*-?\d+(\.\d+)?", line) if "n" in options else None
        return float(number[0]) if number else 0, line

    unique = set(lines) if "u" in options else lines
    await process.print(*sorted(unique, key=key, reverse="r" in options))


async def uniq(process: Process) -> None:
    previous = None
    async for line in _lines(process, process.options("")[1]):
        if line != previous:
            await process.print(line)
        previous = line


async def cut(process: Process) -> None:
    options, names = process.options("c:d:f:")
    spans = re.findall(r"(?=[\d-])(\d*)(-?)(\d*)", options.get("f", options.get("c", "")))
    if not spans:
        raise process.error("Needs -CFfcb")
    delimiter = options.get("d") or "\t"

    def chosen(position: int) -> bool:
        return any(
            int(first or 1) <= position <= int(last or (position if dash else first))
            for first, dash, last in spans
        )

    async for line in _lines(process, names):
        if "f" in options and delimiter not in line:
            await process.print(line)
            continue
        items = line.split(delimiter) if "f" in options else line
        kept = (item for position, item in enumerate(items, 1) if chosen(position))
        await process.print((delimiter if "f" in options else "").join(kept))


async def tr(process: Process) -> None:
    options, sets = process.options("d", least=1)
    source, target = (_characters(text) for text in [*sets, ""][:2])
    if "d" not in options and not target:
        raise process.error("Needs 2 arguments")
    padded = target.ljust(len(source), target[-1:] or " ")
    table = {ord(old): None if options else new for old, new in zip(source, padded, strict=False)}
    async for line in process.io.stdin.lines():
        await process.io.stdout(encode(decode(line).translate(table)))


def _characters(text: str) -> str:
    return re.sub(
        r"(.)-(.)",
        lambda span: "".join(map(chr, range(ord(span[1]), ord(span[2]) + 1))),
        unescape(text),
    )


async def sed(process: Process) -> None:
    """Only the `s` command."""
    pairs, names = process.option_list("Ee:nr")
    options = dict(pairs)
    scripts = [value for name, value in pairs if name == "e"] or names[:1]
    rules = [_substitution(process, script, bool(options.keys() & set("Er"))) for script in scripts]
    async for line in _lines(process, names if "e" in options else names[1:]):
        for pattern, replacement, flags in rules:
            try:
                line, changes = pattern.subn(replacement, line, count=int("g" not in flags))
            except (re.error, IndexError) as error:
                raise process.error(f"bad replacement: {error}") from None
            if changes and "p" in flags:
                await process.print(line)
        if "n" not in options:
            await process.print(line)


def _substitution(
    process: Process, script: str, extended: bool
) -> tuple[re.Pattern[str], str, str]:
    field = r"((?:\\.|(?!\1)[^\\])*)\1"
    if not (match := re.fullmatch(rf"s([^\w\\]){field}{field}([gip]*)", script)):
        raise process.error(f"bad pattern '{script}'")
    flags = re.IGNORECASE if "i" in match[4] else 0
    replacement = re.sub(
        r"\\[^\w\\]|\\.|&",
        lambda found: r"\g<0>" if found[0] == "&" else re.sub(r"\\([^\w\\])", r"\1", found[0]),
        match[3],
    )
    return compile_pattern(process, match[2], extended=extended, flags=flags), replacement, match[4]


async def base64_(process: Process) -> None:
    options, names = process.options("dw:")
    content = await _whole(process, names)
    if "d" in options:
        try:
            await process.io.stdout(base64.b64decode(content))
        except ValueError:
            raise process.error("invalid input") from None
    elif options.get("w") == "0":
        await process.io.stdout(base64.b64encode(content))
    else:
        await process.io.stdout(base64.encodebytes(content))


COMMANDS: dict[str, Command] = {
    "base64": base64_,
    "cut": cut,
    "egrep": grep,
    "grep": grep,
    "head": head_or_tail,
    "sed": sed,
    "sort": sort,
    "tail": head_or_tail,
    "tr": tr,
    "uniq": uniq,
    "wc": wc,
}
