"""Rules, a model and a labels file: three sources of one label, vetted alike."""

import json
from collections.abc import Sequence
from pathlib import Path

from espressogym.generate.eligibility import ineligibility
from espressogym.label.by_rules import case_id, label_by_rules
from espressogym.label.context import describe_test
from espressogym.label.labels_file import FileLabels
from espressogym.label.outcome import Attempt, Outcome
from espressogym.label.rules import place_markers
from espressogym.label.vetting import vet_label
from espressogym.source.analysis import AnalysedTest
from espressogym.source.project import SourceProject
from espressogym.source.resources import AppWords
from espressogym.spec.errors import EspressoGymError, needing_extra
from espressogym.spec.label import Label, Position, TestRef
from espressogym.spec.reasons import Reason, Rejection
from espressogym.spec.settings import Settings


def make_labeller(
    project: SourceProject, settings: Settings, labels: Path | None = None
) -> "Labeller":
    """A labels file wins over the `model` setting, which wins over the rules."""
    if labels:
        return FileLabeller(project, labels)
    if settings.model_url and not settings.model:
        raise EspressoGymError("model_url is set, but no model. Name one with --model.")
    return ModelLabeller(project, settings.model, settings) if settings.model else Labeller(project)


class Labeller:
    """Labels by rules. Every labeller takes a test that is already marked as it is."""

    source = "rules"
    takes_feedback = False

    def __init__(self, project: SourceProject) -> None:
        self._project = project
        self._owners: dict[str, tuple[TestRef, int]] = {}

    def label(self, test: AnalysedTest, feedback: Sequence[Attempt] = ()) -> Outcome:
        """A label that is given out can be marked and generated, and has an id of its own."""
        if rejection := ineligibility(test):
            return Outcome(rejection)
        outcome = Outcome(self._by_rules(test)) if test.marked else self._propose(test, feedback)
        if isinstance(label := outcome.result, Label):
            owner = (test.ref, test.function.start if test.function else 0)
            if (first := self._owners.setdefault(label.id, owner)) != owner:
                detail = f"{first[0].class_name}#{first[0].method} has the id {label.id} too."
                return Outcome(Rejection(code=Reason.INVALID_LABEL, detail=detail), outcome.usage)
        return outcome

    def _propose(self, test: AnalysedTest, feedback: Sequence[Attempt]) -> Outcome:
        return Outcome(self._by_rules(test))

    def _words(self, test: AnalysedTest) -> AppWords:
        return self._project.resources.seen_from(test.ref.path)

    def _by_rules(self, test: AnalysedTest) -> Label | Rejection:
        return label_by_rules(test, self._words(test))

    def _vet_foreign(self, test: AnalysedTest, label: Label) -> Label | Rejection:
        return vet_label(test, label, self._words(test))


class FileLabeller(Labeller):
    source = "file"

    def __init__(self, project: SourceProject, path: Path) -> None:
        super().__init__(project)
        self._labels = FileLabels(path, (test.ref for test in project.tests()))

    def _propose(self, test: AnalysedTest, feedback: Sequence[Attempt]) -> Outcome:
        found = self._labels.find(test)
        return Outcome(self._vet_foreign(test, found) if isinstance(found, Label) else found)


class ModelLabeller(Labeller):
    takes_feedback = True

    def __init__(self, project: SourceProject, name: str, settings: Settings) -> None:
        with needing_extra("label", "Labelling with a model"):
            from espressogym.label.model import LabellingModel
        super().__init__(project)
        self.source = f"model:{name}"
        self._model = LabellingModel(name, settings)

    def _propose(self, test: AnalysedTest, feedback: Sequence[Attempt]) -> Outcome:
        placed = place_markers(test)
        if isinstance(placed, Rejection):
            # No answer could be generated, so none is paid for.
            return Outcome(placed)
        question = {
            **describe_test(test, self._words(test)),
            "draft": self._by_rules(test).model_dump(mode="json"),
            "rejected": [
                {"label": label.model_dump(mode="json"), "why": why.model_dump(mode="json")}
                for label, why in feedback
            ],
        }

        def vet(proposed: Label) -> Label | Rejection:
            label = _with_known_columns(test, proposed).model_copy(update={"id": case_id(test.ref)})
            refused = next((why for earlier, why in feedback if earlier == label), None)
            return refused or self._vet_foreign(test, label)

        return self._model.ask(json.dumps(question, ensure_ascii=False), vet)


def _with_known_columns(test: AnalysedTest, label: Label) -> Label:
    """Models miscount columns, and the line alone mostly says enough."""

    def mend(at: Position) -> Position:
        return at if test.step_at(at) else Position(line=at.line)

    checkpoints = tuple(each.model_copy(update={"at": mend(each.at)}) for each in label.checkpoints)
    return label.model_copy(update={"start": mend(label.start), "checkpoints": checkpoints})
