"""Finds a source's licence, and whether it lets us pass the built apps on."""

import re
from collections.abc import Iterable
from pathlib import Path

from licenseclassifier import identify_license

from espressogym.spec.licence import Licence, LicenceFile

_MAX_FILE_BYTES = 1024 * 1024
_LICENCE_NAME = re.compile(r"(un)?licen[cs]e|copying", re.IGNORECASE)
_NOTICE_NAME = re.compile(r"notice", re.IGNORECASE)
_README_NAME = re.compile(r"readme(\.\w+)?$", re.IGNORECASE)
_OPEN = re.compile(
    r"(Apache|[AL]?GPL|MPL|EPL|EUPL|CDDL|Artistic|BSL|OFL|CC0|CC-BY|CC-BY-SA)-\d.*"
    r"|(MIT|BSD)(-.*)?|0BSD|ISC|Zlib|Unlicense|WTFPL|NCSA"
)
# A classifier calls MIT with one more clause MIT, so the text around a match is read too.
_RESTRICTION = re.compile(
    r"non-?commercial|commercial (use|purpose|licen)|commons clause|personal use"
    r"|(not|never|no) (be )?(\w+ ){0,3}?(re-?)?(distribut|publish|sell|sold|sale)"
    r"|prohibited|forbidden|is proprietary|(written|prior) (permission|consent)",
    re.IGNORECASE,
)


def detect_licence(folder: Path, top: Path) -> Licence:
    """By the nearest licence files from `folder` up to `top`, or else the nearest README."""
    folders = [each for each in (folder, *folder.parents) if each.is_relative_to(top)]
    for name in (_LICENCE_NAME, _README_NAME):
        for each in folders:
            if files := _read(each, name):
                licence = _judge(files, strictly=name is _LICENCE_NAME)
                if licence.ids or name is _LICENCE_NAME:
                    notices = _read(each, _NOTICE_NAME)
                    return licence.model_copy(update={"files": files + notices})
    return Licence(note="No licence was found.")


def _judge(files: Iterable[LicenceFile], *, strictly: bool) -> Licence:
    """A README is read only from its licence heading on, since the rest is other prose."""
    ids: dict[str, None] = {}
    restriction = None
    for file in files:
        text = file.text if strictly else _licence_section(file.text)
        done = 0
        for match in [*identify_license(text, coverage_threshold=0), None]:
            around = " ".join(text[done : match.start if match else None].split())
            restriction = restriction or _RESTRICTION.search(around)
            if match:
                ids[match.id], done = None, match.end
    if not ids:
        return Licence(note="The licence was not recognised.")
    if closed := [each for each in ids if not _OPEN.fullmatch(each)]:
        return Licence(ids=tuple(ids), note=f"{closed[0]} is not known to permit redistribution.")
    if restriction:
        return Licence(ids=tuple(ids), note=f'It adds terms of its own: "{restriction[0]}".')
    return Licence(ids=tuple(ids), redistributable=True)


def _licence_section(readme: str) -> str:
    heading = re.search(r"^\W*licen[cs](e|es|ing)\W*$", readme, re.IGNORECASE | re.MULTILINE)
    return re.split(r"\n#+ ", readme[heading.end() :])[0] if heading else ""


def _read(folder: Path, name: re.Pattern[str]) -> tuple[LicenceFile, ...]:
    entries = [path for path in folder.iterdir() if name.match(path.name) and not path.is_symlink()]
    paths = [path for entry in entries for path in (entry.iterdir() if entry.is_dir() else [entry])]
    return tuple(
        LicenceFile(
            name=path.relative_to(folder).as_posix(),
            text=path.read_text(encoding="utf-8-sig", errors="replace"),
        )
        for path in sorted(paths)
        if path.is_file() and not path.is_symlink() and path.stat().st_size <= _MAX_FILE_BYTES
    )
