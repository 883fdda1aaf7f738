"""Orders Maven versions, and picks the one that best stands in for another."""

import re
from collections.abc import Iterable

_UNSTABLE = re.compile(r"(?i)alpha|beta|rc|dev|snapshot|preview|eap|[.-]m\d")


def version_key(version: str) -> tuple[tuple[int, ...], bool, tuple[int, ...]]:
    """1.2-beta1 < 1.2 = 1.2.0 < 1.10."""
    release, qualifier = _split(version)
    later_numbers = tuple(int(number) for number in re.findall(r"\d{1,18}", qualifier))
    return release, not _UNSTABLE.search(qualifier), later_numbers


def nearest_version(wanted: str, available: Iterable[str]) -> str | None:
    """The last patch of the next stable minor up in the same major, or else what is closest."""

    def distance(version: str) -> tuple[bool, ...]:
        release, is_stable, _ = version_key(version)
        return (
            _flavour(version) != _flavour(wanted),
            release[:1] != version_key(wanted)[0][:1],
            version_key(version) < version_key(wanted),
            not is_stable,
        )

    others = sorted(set(available) - {wanted}, key=lambda version: (version_key(version), version))
    higher = [version for version in others if version_key(version) >= version_key(wanted)]
    lower = others[: len(others) - len(higher)]
    nearest = min([*higher, *reversed(lower)], key=distance, default=None)
    if nearest is None:
        return None
    as_near = [version for version in others if distance(version) == distance(nearest)]
    return [version for version in as_near if _minor(version) == _minor(nearest)][-1]


def _minor(version: str) -> tuple[int, ...]:
    return (*_split(version)[0], 0, 0)[:2]


def _split(version: str) -> tuple[tuple[int, ...], str]:
    match = re.match(r"v?(\d{1,18}(?:\.\d{1,18})*)", version)
    numbers = [int(number) for number in match[1].split(".")] if match else []
    while len(numbers) > 1 and numbers[-1] == 0:
        numbers.pop()
    return tuple(numbers), version[match.end() if match else 0 :]


def _flavour(version: str) -> str:
    """The word that makes a different artifact of a version, as in 31.1-android."""
    qualifier = _split(version)[1]
    return "" if _UNSTABLE.search(qualifier) else re.sub(r"[^A-Za-z]", "", qualifier)
