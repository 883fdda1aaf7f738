"""Ledger keys. A stage's own code is one of its inputs, so a fixed gate judges again."""

import hashlib
import json
from functools import cache
from pathlib import Path

from espressogym.spec.shipped import shipped

_PACKAGE = Path(__file__).parents[1]
_STAGE_CODE = {
    "build": (
        _PACKAGE / "build",
        _PACKAGE / "generate",
        shipped("android_sdk_kotlin/trainer"),
        shipped("pipeline"),
    ),
    "qualify": (
        *(_PACKAGE / name for name in ("qualify", "runtime", "control", "device")),
        shipped("android_sdk_kotlin/device"),
    ),
}


def stage_key(stage: str, *inputs: object) -> str:
    return hashlib.sha256(json.dumps([_code_digest(stage), inputs]).encode()).hexdigest()


@cache
def _code_digest(stage: str) -> str:
    digest = hashlib.sha256()
    for folder in _STAGE_CODE[stage]:
        for path in sorted(folder.rglob("*")):
            if path.is_file() and path.suffix != ".pyc":
                digest.update(path.read_bytes())
    return digest.hexdigest()
