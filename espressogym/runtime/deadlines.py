"""How long an episode waits for each thing, in seconds."""

from pydantic import PositiveFloat

from espressogym.spec.record import Record


class Deadlines(Record):
    # From the reset to `Trainer.start()`.
    setup: PositiveFloat = 120
    # For the app's main thread, or the device, to answer at all.
    response: PositiveFloat = 15
    # For a busy app to become idle, at a step and at the end.
    idle: PositiveFloat = 2
    final_idle: PositiveFloat = 10
    # For one checkpoint's assertions.
    check: PositiveFloat = 45
    # For one block of the test's own actions.
    action: PositiveFloat = 180
    cleanup: PositiveFloat = 15
