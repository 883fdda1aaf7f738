"""Ledger keys. A stage's own code is one of its inputs, so a fixed gate judges again."""

import hashlib
import json
from functools import cache
from pathlib import Path

from espressogym.spec.shipped import shipped

_PACKAGE = Path(__file__).parents[1]
_GENERATOR = (_PACKAGE / "source", _PACKAGE / "generate", shipped("generator_templates"))
_STAGE_CODE = {
    "generate": _GENERATOR,
    "build": (
        *_GENERATOR,
        _PACKAGE / "build",
        shipped("android_sdk_kotlin/trainer"),
        shipped("pipeline"),
    ),
    "qualify": (
        *(_PACKAGE / name for name in ("qualify", "runtime", "control", "device")),
        shipped("android_sdk_kotlin/device"),
    ),
}


def stage_key(stage: str, *inputs: object) -> str:
    return hashlib.sha256(json.dumps([code_digest(stage), inputs]).encode()).hexdigest()


@cache
def code_digest(stage: str) -> str:
    digest = hashlib.sha256()
    for folder in _STAGE_CODE[stage]:
        for path in sorted(folder.rglob("*")):
            if path.is_file() and path.suffix != ".pyc":
                digest.update(path.read_bytes())
    return digest.hexdigest()
