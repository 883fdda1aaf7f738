"""The ledger's tables. A change here needs a migration."""

from pathlib import Path

from sqlmodel import Field, SQLModel

from espressogym.catalog.checkout import Source


class StageResult(SQLModel, table=True):
    __tablename__ = "stage_result"

    stage: str = Field(primary_key=True)
    # A hash of all that the result depends on.
    key: str = Field(primary_key=True)
    result: str
    seconds: float


class ProjectOutcome(SQLModel, table=True):
    """The latest outcome of one Gradle project."""

    __tablename__ = "project_outcome"

    source: str = Field(primary_key=True)
    # Empty if the source failed before its projects were found.
    root: str = Field(primary_key=True)
    tests: int = 0
    ui: int = 0
    problem: str | None = None
    # None if there was nothing to build.
    build_seconds: float | None = None
    # Whose fault a failed build is: "host", "network", "dependency" or "project".
    failure_kind: str | None = None
    # How far a run has got, or had got when it was stopped. None once it is done.
    progress: str | None = None

    @property
    def name(self) -> Path:
        return Path(Source(self.source).name, self.root)


class CaseOutcome(SQLModel, table=True):
    """The latest outcome of one strict test."""

    __tablename__ = "case_outcome"

    source: str = Field(primary_key=True)
    path: str = Field(primary_key=True)
    class_name: str = Field(primary_key=True)
    method: str = Field(primary_key=True)
    root: str
    # "qualified", "rejected", or "unjudged" if the devices broke.
    status: str
    # The stage that rejected it, and why.
    stage: str | None = None
    code: str | None = None
    detail: str | None = None
    line: int | None = None
    goal: str | None = None
    proven: bool = False
    # Of the stage result that holds its receipts.
    qualify_key: str | None = None
    # From the --out folder.
    config_path: str | None = None
    model_requests: int = 0
    model_retries: int = 0
    model_tokens: int = 0
    model_cost_usd: float | None = 0.0
    label_seconds: float = 0.0

    def row(self, out: Path) -> dict[str, object]:
        return {
            "class": self.class_name,
            **self.model_dump(include={"method", "status", "code", "goal", "proven"}),
            **self.model_dump(include={"path", "line", "detail"}),
            "config_path": self.config_path and out / self.config_path,
        }

    def describe(self, out: Path) -> str:
        lines = [f"{self.status:9} {self.class_name}#{self.method}"]
        if self.config_path:
            lines += [f"{self.goal}", f"{out / self.config_path}"]
        if self.code:
            place = f"{self.path}:{self.line}" if self.line else self.path
            lines.append(f"{self.code} at {place}: {self.detail}")
        return "\n    ".join(lines)
