"""`qualify BUNDLE` on cases that weaker gates let through."""

from dataclasses import replace
from pathlib import Path

import pytest

from espressogym.spec.case import Case
from espressogym.store.blobs import BlobStore
from espressogym.store.bundles import Bundle, write_bundle

pytestmark = pytest.mark.android


@pytest.fixture
def passed_off(sample_case):
    """A sample case with some fields changed, and receipts that vouch for it all the same."""

    def change(method, edit):
        path = sample_case(method)
        bundle = Bundle(path.parents[2])
        stored = bundle.bundled(Case.read(path).id)
        case = stored.case.model_copy(update=edit(stored.case))
        receipts = (r.model_copy(update={"case_sha256": case.digest()}) for r in stored.receipts)
        return bundle.manifest.provenance, replace(stored, case=case, receipts=tuple(receipts))

    return change


def without_anchor(case):
    return {"checkpoints": tuple(c.model_copy(update={"anchor": None}) for c in case.checkpoints)}


def without_values(_):
    return {"goal": "Do as you are told."}


def test_a_weak_case_is_narrowed_and_an_unsound_one_left_out(passed_off, cli, settings, tmp_path):
    provenance, weak = passed_off("weakUntilAnchored", without_anchor)
    _, unsound = passed_off("soundGoal", without_values)
    old = write_bundle(tmp_path, provenance, [weak, unsound], BlobStore(settings))

    finished = cli("qualify", old.folder)

    assert finished.returncode == 1
    assert f"{unsound.case.id}: UNSTATED_INPUT" in finished.stdout
    (kept,) = Bundle(Path(finished.stdout.splitlines()[0].removeprefix("Bundle: "))).verify()
    assert kept.case.id == weak.case.id
    assert "text: Hello" in kept.case.terminal.anchor.shows
    assert len(old.verify()) == 2


def test_no_bundle_is_written_when_no_case_passes(passed_off, cli, settings, tmp_path):
    provenance, unsound = passed_off("soundGoal", without_values)
    old = write_bundle(tmp_path, provenance, [unsound], BlobStore(settings))

    finished = cli("qualify", old.folder)

    assert (finished.returncode, list(tmp_path.iterdir())) == (1, [old.folder])
    assert "no new bundle" in finished.stdout
