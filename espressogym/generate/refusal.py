"""How planning gives up."""

from espressogym.source.steps import Step
from espressogym.spec.reasons import Reason, Rejection


class RefusalError(Exception):
    """Never leaves this package: callers get its rejection as a value."""

    def __init__(self, code: Reason, detail: str, at: Step | int | None = None) -> None:
        super().__init__(detail)
        line = at.line if isinstance(at, Step) else at
        self.rejection = Rejection(code=code, detail=detail, line=line)
