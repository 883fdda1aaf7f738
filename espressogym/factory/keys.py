"""Ledger keys. A stage's own code is one of its inputs, so a fixed gate judges again."""

import hashlib
import json
from pathlib import Path

from espressogym.spec.shipped import digest_of_code, shipped

_PACKAGE = Path(__file__).parents[1]
_STAGE_CODE = {
    "generate": (_PACKAGE / "source", _PACKAGE / "generate", shipped("generator_templates")),
    "build": (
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


def code_digest(stage: str) -> str:
    return digest_of_code(*_STAGE_CODE[stage])
