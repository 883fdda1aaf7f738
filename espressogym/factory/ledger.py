"""The ledger: what each stage made from which inputs, and what became of every test."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Self, TypeVar

from alembic import command
from alembic.config import Config
from alembic.util import CommandError
from filelock import FileLock
from sqlalchemy import URL, Engine, NullPool, delete, make_url
from sqlalchemy.exc import ArgumentError, DatabaseError
from sqlmodel import Session, col, create_engine, select

from espressogym.factory.tables import CaseOutcome, ProjectOutcome, StageResult
from espressogym.spec.errors import EspressoGymError, needing_extra
from espressogym.spec.record import Record
from espressogym.spec.settings import Settings

FILE_NAME = "ledger.sqlite"
Result = TypeVar("Result", bound=Record)


class LedgerError(EspressoGymError):
    pass


class Ledger:
    def __init__(self, out: Path, settings: Settings) -> None:
        self._engine = _engine(out, settings)
        config = Config()
        config.set_main_option("script_location", "espressogym.factory:migrations")
        with FileLock(out / ".ledger.lock"), self._session() as session:
            config.attributes["connection"] = connection = session.connection()
            if not settings.ledger_url:
                # sqlite3 opens no transaction for CREATE TABLE by itself.
                connection.exec_driver_sql("BEGIN IMMEDIATE")
            try:
                command.upgrade(config, "head")
            except CommandError:
                raise LedgerError(f"{self} is from a newer EspressoGym. Upgrade.") from None

    def __str__(self) -> str:
        url = self._engine.url
        return f"The ledger {url.database if url.drivername == 'sqlite' else url.set(query={})}"

    @classmethod
    def existing(cls, out: Path, settings: Settings) -> Self:
        if not (out.is_dir() if settings.ledger_url else (out / FILE_NAME).is_file()):
            raise LedgerError(f"{out} holds no ledger. Give the --out folder of a mint.")
        return cls(out, settings)

    def recall(self, stage: str, key: str, kind: type[Result]) -> tuple[Result, float] | None:
        """A result, with the seconds that it took."""
        with self._session() as session:
            row = session.get(StageResult, (stage, key))
            return (kind.parse(row.result, self), row.seconds) if row else None

    def remember(self, stage: str, key: str, result: Record, seconds: float) -> None:
        row = StageResult(stage=stage, key=key, result=result.model_dump_json(), seconds=seconds)
        with self._session() as session:
            session.merge(row)

    def record(
        self, outcomes: Iterable[CaseOutcome | ProjectOutcome], *, replacing: str | None = None
    ) -> None:
        """Stores outcomes, in place of all earlier ones of the source `replacing`."""
        with self._session() as session:
            for table in (CaseOutcome, ProjectOutcome) if replacing else ():
                session.exec(delete(table).where(col(table.source) == replacing))
            for outcome in outcomes:
                session.merge(outcome)

    def cases(self) -> list[CaseOutcome]:
        with self._session() as session:
            rows = session.exec(select(CaseOutcome))
            return sorted(rows, key=lambda row: (row.source, row.path, row.class_name, row.method))

    def projects(self) -> list[ProjectOutcome]:
        with self._session() as session:
            return sorted(session.exec(select(ProjectOutcome)), key=lambda r: (r.source, r.root))

    @contextmanager
    def _session(self) -> Iterator[Session]:
        try:
            with Session(self._engine, expire_on_commit=False) as session, session.begin():
                yield session
        except DatabaseError as error:
            cause = str(error.orig).partition("\n")[0]
            raise LedgerError(f"{self} cannot be used: {cause}. Mend that, and rerun.") from None


def _engine(out: Path, settings: Settings) -> Engine:
    if not settings.ledger_url:
        return create_engine(
            URL.create("sqlite", database=str(out / FILE_NAME)),
            connect_args={"timeout": 60, "isolation_level": "IMMEDIATE"},
            poolclass=NullPool,
        )
    try:
        url = make_url(settings.ledger_url.get_secret_value())
        if url.get_backend_name() not in ("postgres", "postgresql"):
            raise ArgumentError("another database")
        with needing_extra("postgres", "A PostgreSQL ledger"):
            return create_engine(url.set(drivername="postgresql+psycopg"), poolclass=NullPool)
    except (ArgumentError, ValueError):
        raise LedgerError("The ledger_url setting must be a postgresql:// URL.") from None
