"""The report's shares: of the tests at each stage, and of the episodes that had a fault."""

from collections import Counter
from collections.abc import Iterator, Sequence

from espressogym.factory.tables import CaseOutcome, ProjectOutcome
from espressogym.release.clusters import WORDS, cluster
from espressogym.release.signatures import signature_of
from espressogym.runtime.results import HealthKind
from espressogym.spec.reasons import Reason
from espressogym.spec.receipt import Gate, Qualification

# A name, a count, and what it is a share of.
Rate = tuple[str, int, int]

_GATES = {
    "original-test preservation": {Gate.ORIGINAL},
    "golden": {Gate.GOLDEN},
    "negative": {Gate.NO_OP, Gate.TRUNCATE, Gate.MUTATE, Gate.SHORTCUT},
    "recovery": {Gate.DETOUR},
    "post-reset": {Gate.RESET},
}
# Any other fault is the app's.
_NOT_THE_APP = {
    HealthKind.ASSERTION_ERROR: "assertion",
    HealthKind.SOLVED_AT_START: "assertion",
    HealthKind.TRANSPORT_LOST: "transport",
    HealthKind.DEVICE_LOST: "device",
    HealthKind.NEEDS_EMULATOR: "device",
}


def yields(
    projects: Sequence[ProjectOutcome],
    cases: Sequence[CaseOutcome],
    verdicts: Sequence[Qualification],
) -> Iterator[Rate]:
    labelled = [case for case in cases if case.stage != "label"]
    yield "semantic acceptance", len(labelled), len(cases)
    sent = [
        case for case in labelled if case.code not in (Reason.BUILD_FAILED, Reason.NOT_IN_BUILD)
    ]
    tried = [each for each in projects if each.build_seconds is not None or not each.root]
    yield "build", len({(case.source, case.root) for case in sent}), len(tried)
    yield "packaging", sum(case.stage != "build" for case in sent), len(sent)
    for name, gates in _GATES.items():
        met = [[r.passed for r in each.receipts if r.gate in gates] for each in verdicts]
        yield name, sum(all(passes) for passes in met if passes), sum(map(bool, met))
    qualified = [verdict.case for verdict in verdicts if not verdict.rejection]
    signatures = {str(number): signature_of(case) for number, case in enumerate(qualified)}
    clusters = set(cluster(signatures, WORDS, {}).values())
    yield "duplicates", len(qualified) - len(clusters), len(qualified)


def failure_rates(verdicts: Sequence[Qualification]) -> Iterator[Rate]:
    counts = Counter[str]()
    for verdict in verdicts:
        for kind, count in verdict.measures.faults.items():
            counts[_NOT_THE_APP.get(HealthKind(kind), "app")] += count
    episodes = sum(verdict.measures.episodes for verdict in verdicts)
    for party in ("app", "assertion", "transport", "device"):
        yield party, counts[party], episodes
