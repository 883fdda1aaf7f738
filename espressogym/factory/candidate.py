"""One strict test on its way through the stages."""

from dataclasses import dataclass, field
from pathlib import Path

from espressogym.factory.tables import CaseOutcome, ProjectOutcome
from espressogym.label.labeller import Labeller
from espressogym.label.outcome import Attempt, Usage
from espressogym.source.analysis import AnalysedTest
from espressogym.spec.label import Label
from espressogym.spec.reasons import Rejection
from espressogym.spec.receipt import Qualification


@dataclass
class Candidate:
    test: AnalysedTest
    # The label under trial, or that of the qualified case.
    label: Label | None = None
    stage: str | None = None
    rejection: Rejection | None = None
    qualification: Qualification | None = None
    qualify_key: str | None = None
    config_path: Path | None = None
    _refused: list[Attempt] = field(default_factory=list)
    _usages: list[Usage] = field(default_factory=list)

    def relabel(self, labeller: Labeller) -> None:
        outcome = labeller.label(self.test, self._refused)
        self._usages.append(outcome.usage)
        if isinstance(outcome.result, Label):
            self.label, self.stage, self.rejection = outcome.result, None, None
        elif not self._refused:
            # After a retry, the first cause says more than "no better label".
            self.reject("label", outcome.result)

    def reject(self, stage: str, rejection: Rejection) -> None:
        if self.label:
            self._refused.append((self.label, rejection))
        self.label, self.stage, self.rejection = None, stage, rejection

    def outcome(self, project: ProjectOutcome, out: Path) -> CaseOutcome:
        costs = [usage.cost_usd for usage in self._usages if usage.cost_usd is not None]
        last_label = self.label or (self._refused[-1][0] if self._refused else None)
        worded = self.qualification.case if self.qualification else last_label
        return CaseOutcome(
            source=project.source,
            root=project.root,
            **self.test.ref.model_dump(),
            status=self._status(),
            stage=self.stage,
            **(self.rejection.model_dump(mode="json") if self.rejection else {}),
            goal=worded.goal if worded else None,
            proven=bool(self.qualification and self.qualification.proven),
            qualify_key=self.qualify_key,
            config_path=self.config_path.relative_to(out).as_posix() if self.config_path else None,
            model_requests=sum(usage.requests for usage in self._usages),
            model_retries=sum(usage.retries for usage in self._usages),
            model_tokens=sum(usage.input_tokens + usage.output_tokens for usage in self._usages),
            model_cost_usd=sum(costs) if len(costs) == len(self._usages) else None,
            label_seconds=sum(usage.seconds for usage in self._usages),
        )

    def _status(self) -> str:
        if self.rejection:
            return "rejected"
        return "qualified" if self.qualification else "unjudged"
