"""Cases that need no device."""

from espressogym.spec.artifact import Apk, Blob, Instrumentation
from espressogym.spec.case import Block, Case, Checkpoint, Program
from espressogym.spec.label import TestRef


def case_with(goal="Do it.", **checkpoints):
    """Each keyword is a checkpoint's id, with its other fields."""
    apk = Apk(
        package="com.example",
        file=Blob(sha256="0" * 64, size=0, kind="apk"),
        companion=Blob(sha256="0" * 64, size=0, kind="json"),
    )
    return Case(
        id="example",
        goal=goal,
        checkpoints=[
            Checkpoint(**{"id": name, "block": block, **fields})
            for block, (name, fields) in enumerate(checkpoints.items(), start=1)
        ],
        test=TestRef(path="T.java", class_name="T", method="m"),
        program=Program(
            class_name="com.example.T",
            untouched_method="m_untouched",
            labelled_method="m",
            episode_method="m_episode",
            blocks=[
                Block(kind=kind, line=1, source="")
                for kind in ["action", *["check"] * len(checkpoints)]
            ],
        ),
        instrumentation=Instrumentation(app=None, test=apk, runner="Runner"),
    )
