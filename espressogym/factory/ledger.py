"""The ledger: what each stage made from which inputs, and what became of every test."""

from collections.abc import Iterable
from pathlib import Path
from typing import Self, TypeVar

from alembic import command
from alembic.config import Config
from alembic.util import CommandError
from filelock import FileLock
from sqlalchemy import URL, NullPool, delete
from sqlalchemy.exc import DatabaseError
from sqlmodel import Field, Session, SQLModel, col, create_engine, select

from espressogym.spec.errors import EspressoGymError
from espressogym.spec.record import Record

FILE_NAME = "ledger.sqlite"
Result = TypeVar("Result", bound=Record)


class StageResult(SQLModel, table=True):
    __tablename__ = "stage_result"

    stage: str = Field(primary_key=True)
    # A hash of all that the result depends on.
    key: str = Field(primary_key=True)
    result: str
    seconds: float


class CaseOutcome(SQLModel, table=True):
    """The latest outcome of one strict test."""

    __tablename__ = "case_outcome"

    source: str = Field(primary_key=True)
    path: str = Field(primary_key=True)
    class_name: str = Field(primary_key=True)
    method: str = Field(primary_key=True)
    # "qualified", "rejected", or "unjudged" if the devices broke.
    status: str
    # The stage that rejected it, and why.
    stage: str | None = None
    code: str | None = None
    detail: str | None = None
    line: int | None = None
    goal: str | None = None
    proven: bool = False
    # From the ledger's folder.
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


class Ledger:
    def __init__(self, folder: Path) -> None:
        path = folder / FILE_NAME
        self._engine = create_engine(
            URL.create("sqlite", database=str(path)),
            connect_args={"timeout": 60, "isolation_level": "IMMEDIATE"},
            poolclass=NullPool,
        )
        config = Config()
        config.set_main_option("script_location", "espressogym.factory:migrations")
        try:
            with FileLock(folder / ".ledger.lock"), self._engine.begin() as connection:
                # sqlite3 opens no transaction for CREATE TABLE by itself.
                connection.exec_driver_sql("BEGIN IMMEDIATE")
                config.attributes["connection"] = connection
                command.upgrade(config, "head")
        except DatabaseError as error:
            raise EspressoGymError(
                f"Cannot open the ledger {path}: {error.orig}. Move it away to start anew."
            ) from None
        except CommandError:
            raise EspressoGymError(f"{path} is from a newer EspressoGym. Upgrade.") from None

    @classmethod
    def existing(cls, folder: Path) -> Self:
        if not (folder / FILE_NAME).is_file():
            raise EspressoGymError(f"{folder} holds no ledger. Give the --out folder of a mint.")
        return cls(folder)

    def recall(self, stage: str, key: str, kind: type[Result]) -> Result | None:
        with Session(self._engine) as session:
            row = session.get(StageResult, (stage, key))
            return kind.model_validate_json(row.result) if row else None

    def remember(self, stage: str, key: str, result: Record, seconds: float) -> None:
        row = StageResult(stage=stage, key=key, result=result.model_dump_json(), seconds=seconds)
        with Session(self._engine) as session, session.begin():
            session.merge(row)

    def record(self, outcomes: Iterable[CaseOutcome], *, replacing: str | None = None) -> None:
        """Stores outcomes, in place of all earlier ones of the source `replacing`."""
        with Session(self._engine) as session, session.begin():
            if replacing:
                session.exec(delete(CaseOutcome).where(col(CaseOutcome.source) == replacing))
            for outcome in outcomes:
                session.merge(outcome)

    def outcomes(self) -> list[CaseOutcome]:
        with Session(self._engine) as session:
            rows = session.exec(select(CaseOutcome))
            return sorted(rows, key=lambda row: (row.source, row.path, row.class_name, row.method))
