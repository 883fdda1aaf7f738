"""Times what is no episode: Python's imports, and the gates."""

import subprocess
import sys

from espressogym.bench.figures import Figure, sample, seconds_of, timing
from espressogym.bench.subjects import Subject
from espressogym.runtime.environment import RLEnvironment
from espressogym.spec.errors import EspressoGymError
from espressogym.spec.receipt import Gate
from espressogym.spec.settings import Settings

_GATE_RUNS = 3


def startup(seconds: float) -> dict[str, Figure]:
    """Each is a whole Python process, so the baseline is one that does nothing."""

    def measure(*arguments: str, target: str = "") -> Figure:
        command = [sys.executable, *arguments]
        samples = sample(lambda: [seconds_of(subprocess.check_output, command)], seconds / 3)
        return timing(samples, target)

    bare = (measure("-c", "pass"), "for Python alone")
    return {
        "import": measure("-c", "import espressogym", target="150 ms").against(*bare),
        "help": measure("-m", "espressogym", "--help", target="300 ms").against(*bare),
    }


def gates(env: RLEnvironment, subject: Subject, settings: Settings) -> dict[str, Figure]:
    from espressogym.qualify.run import qualify

    totals = []
    for _ in range(_GATE_RUNS):
        judged = qualify(env.case, env.serial, settings)
        if judged.rejection:
            raise EspressoGymError(f"The gates reject {subject.key}: {judged.rejection.detail}")
        totals.append(sum(each.seconds for each in judged.receipts if each.gate is not Gate.IDLE))
    return {"gates": timing(totals, "10000 ms" if subject.toolkit == "views" else "")}
