"""Well-formed bundles whose APKs are just bytes, for all that does not need a device."""

import hashlib
import io
import random
from functools import cache

from PIL import Image

from espressogym.spec.artifact import Apk, Companion, Instrumentation
from espressogym.spec.case import Block, Case, Checkpoint, Program
from espressogym.spec.label import TestRef
from espressogym.spec.licence import Licence, LicenceFile
from espressogym.spec.manifest import EpisodeMapping, Funnel, Origin, Provenance
from espressogym.spec.receipt import DECIDING_GATES, Gate, Receipt
from espressogym.spec.trace import Frame, Gesture, Step, Target, Trace
from espressogym.store.bundles import BundledCase, write_bundle

EMBEDDED = "espressogym/embedded/embedded:15/EG/1:userdebug/test-keys"
EMULATOR = "google/sdk_gphone64_x86_64/emu64xa:14/UE1A/1:userdebug/dev-keys"
PERMITTED = Licence(
    ids=("MIT",), redistributable=True, files=(LicenceFile(name="LICENSE", text="Do as you like."),)
)
WITHHELD = Licence(note="It has no licence file.")
_SYLLABLES = [c + v for c in "bdfgklmnprstvz" for v in "aeiou"]


def word(seed):
    return "".join(random.Random(seed).choices(_SYLLABLES, k=4))


def build(store, app, *, apk_bytes=2_000, version=0):
    shared = store.add_bytes(b"a library that every app uses" * 100, "jar")

    def apk(package, size):
        own = store.add_bytes(f"classes of {package} {version}".encode(), "jar")
        companion = store.add_bytes(Companion(classpath=(own, shared)).to_bytes(), "json")
        file = store.add_bytes(random.Random(f"{package}{version}").randbytes(size), "apk")
        return Apk(package=package, file=file, companion=companion)

    return Instrumentation(app=apk(app, apk_bytes), test=apk(f"{app}.test", 500), runner="a.Runner")


def case(instrumentation, case_id, *, goal=None, action=None, check=None, typed=()):
    """By default a task unlike any other."""
    thing, place = word(f"{instrumentation.target_package}{case_id}"), word(case_id)
    blocks = (
        Block(kind="action", line=10, source=action or f"tap({thing})", values=typed),
        Block(kind="check", line=12, source=check or f"shown({thing}, {place})"),
    )
    return Case(
        id=case_id,
        goal=goal or f'Choose "{place}" > "{thing}".',
        checkpoints=(Checkpoint(id="done", block=1),),
        test=TestRef(path="src/androidTest/T.kt", class_name="T", method=case_id),
        program=Program(
            class_name="T",
            untouched_method="u",
            labelled_method="l",
            episode_method="e",
            blocks=blocks,
        ),
        instrumentation=instrumentation,
    )


def qualified(
    store, case, *, steps=2, seconds=1.0, proven=True, devices=(EMBEDDED,), via="espresso"
):
    common = {
        "passed": True,
        "seed": 0,
        "case_sha256": case.digest(),
        "apks": [apk.file.sha256 for apk in case.instrumentation.apks],
        "code_sha256": "0" * 64,
        "episodes": 1,
        "seconds": seconds,
    }
    gates = [gate for gate in Gate if proven or gate in DECIDING_GATES]
    receipts = tuple(Receipt(gate=g, device=d, **common) for d in devices for g in gates)
    frame = _frame(store) if proven else None
    target = Target(class_name="android.widget.Button", name=case.id, bounds=(10, 20, 80, 40))
    step = Step(gesture=Gesture(kind="tap", at=(45, 30)), target=target, frame=frame)
    mapping = EpisodeMapping(framework=via, lines={30: 10, 34: 12})
    return BundledCase(case, receipts, Trace(steps=(step,) * steps, final=frame), mapping)


def provenance(project, *, licence=PERMITTED, **others):
    origin = Origin(
        name=project,
        url=f"https://example.org/owner/{project}.git",
        commit="c" * 40,
        files_sha256=hashlib.sha256(project.encode()).hexdigest(),
    )
    usual = Provenance(
        origin=origin,
        gradle_root=".",
        repairs=(),
        toolchain={"gradle": "8.11.1"},
        labeller="rules",
        espressogym="0.1.0",
        licence=licence,
        funnel=Funnel(tests=100, ui=80, strict=60, labelled=50, built=40),
    )
    return usual.model_copy(update=others)


def bundle(parent, store, project, cases=3, *, licence=PERMITTED, apk_bytes=2_000, **options):
    instrumentation = build(store, f"org.example.{project}", apk_bytes=apk_bytes)
    made = [qualified(store, case(instrumentation, f"case{n}"), **options) for n in range(cases)]
    return write_bundle(parent, provenance(project, licence=licence), made, store)


@cache
def _frame(store):
    png = io.BytesIO()
    Image.new("RGB", (90, 200), "wheat").save(png, "PNG")
    return Frame(
        screenshot=store.add_bytes(png.getvalue(), "png"),
        tree=store.add_bytes(b"<hierarchy/>", "xml"),
    )
