"""What the page shows of single cases. It is a script, since a page on disk cannot fetch JSON."""

import json
import re
from collections.abc import Sequence

from espressogym.release.survey import device_kind
from espressogym.spec.case import Case, fill
from espressogym.spec.trace import Frame, Trace
from espressogym.store.bundles import Bundle, BundledCase
from espressogym.store.layout import blob_file


def details_script(number: int, cases: Sequence[tuple[Bundle, BundledCase]]) -> bytes:
    chunk = {
        "bundles": {bundle.name: _provenance(bundle) for bundle, _ in cases},
        "cases": [_details(bundle, each) for bundle, each in cases],
    }
    # As a string, so that no key in the data means anything to JavaScript.
    text = json.dumps(json.dumps(chunk, separators=(",", ":")))
    return f"receiveChunk({number}, {text});\n".encode()


def _provenance(bundle: Bundle) -> dict[str, object]:
    provenance = bundle.manifest.provenance
    return provenance.model_dump(exclude={"licence": {"files"}, "funnel": True}) | {
        "patch": provenance.patch and blob_file(provenance.patch)
    }


def _details(bundle: Bundle, each: BundledCase) -> dict[str, object]:
    return {
        "bundle": bundle.name,
        "test": each.case.test.model_dump(),
        "flags": each.case.flags,
        "steps": _steps(each.trace) if each.trace else [],
        "final": _picture(each.trace.final) if each.trace else None,
        "checkpoints": _checkpoints(each.case),
        "receipts": [
            {
                **receipt.model_dump(include={"gate", "passed", "episodes", "seconds", "detail"}),
                "device": f"{device_kind(receipt.device)} · {receipt.device}",
            }
            for receipt in each.receipts
        ],
    }


def _steps(trace: Trace) -> list[dict[str, object]]:
    return [
        {
            "text": fill(str(step), trace.values),
            "picture": _picture(step.frame),
            **step.gesture.model_dump(include={"kind", "at", "to"}),
            "bounds": step.target and step.target.bounds,
        }
        for step in trace.steps
    ]


def _picture(frame: Frame | None) -> str | None:
    return blob_file(frame.screenshot) if frame and frame.screenshot.kind == "png" else None


def _checkpoints(case: Case) -> list[dict[str, object]]:
    return [
        {
            **each.model_dump(include={"id", "description", "after", "anchor"}),
            "line": case.program.blocks[each.block].line,
            "source": _aligned(case.program.blocks[each.block].source),
            "role": (
                "invariant"
                if each.invariant
                else "terminal"
                if each is case.terminal
                else "progress"
            ),
        }
        for each in case.checkpoints
    ]


def _aligned(source: str) -> str:
    """A statement's first line has lost the indentation of its method. The others lose it here."""
    inner = re.findall(r"^( {8,})(\S)", source, re.MULTILINE)
    excess = min((len(space) - (0 if first in ")}" else 4) for space, first in inner), default=0)
    return re.sub(rf"^(?= {{8}}) {{{excess}}}", "", source, flags=re.MULTILINE)
