import sqlite3

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlmodel import SQLModel, create_engine

from espressogym.factory.ledger import FILE_NAME, CaseOutcome, Ledger
from espressogym.spec.errors import EspressoGymError
from espressogym.spec.reasons import Reason, Rejection


def outcome(source, method, status="qualified"):
    return CaseOutcome(source=source, path="T.kt", class_name="T", method=method, status=status)


def test_a_result_is_recalled_only_by_its_own_key(tmp_path):
    result = Rejection(code=Reason.FLAKY, detail="Café")
    Ledger(tmp_path).remember("qualify", "key", result, 1.0)
    assert Ledger(tmp_path).recall("qualify", "key", Rejection) == result
    assert Ledger(tmp_path).recall("build", "key", Rejection) is None


def test_a_rerun_replaces_its_own_outcomes_and_no_others(tmp_path):
    ledger = Ledger(tmp_path)
    ledger.record([outcome("a", "kept"), outcome("a", "removed"), outcome("b", "other")])
    ledger.record([outcome("a", "kept", "rejected")], replacing="a")
    rows = [(row.method, row.status) for row in ledger.outcomes()]
    assert rows == [("kept", "rejected"), ("other", "qualified")]


def test_the_migrations_give_the_tables_of_the_models(tmp_path):
    Ledger(tmp_path)
    with create_engine(f"sqlite:///{tmp_path / FILE_NAME}").connect() as connection:
        assert compare_metadata(MigrationContext.configure(connection), SQLModel.metadata) == []


def test_a_newer_ledger_is_refused(tmp_path):
    Ledger(tmp_path)
    with sqlite3.connect(tmp_path / FILE_NAME) as connection:
        connection.execute("UPDATE alembic_version SET version_num = '999'")
    with pytest.raises(EspressoGymError, match="newer"):
        Ledger(tmp_path)


def test_a_damaged_ledger_is_refused_and_kept(tmp_path):
    (tmp_path / FILE_NAME).write_text("not a database, but somebody's notes")
    with pytest.raises(EspressoGymError, match="Cannot open the ledger"):
        Ledger(tmp_path)
    assert (tmp_path / FILE_NAME).read_text().endswith("notes")
