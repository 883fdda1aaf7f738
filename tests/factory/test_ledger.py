import sqlite3

import pytest
from alembic import command
from alembic.autogenerate import compare_metadata
from alembic.config import Config
from alembic.migration import MigrationContext
from sqlmodel import SQLModel, create_engine

from espressogym.factory.ledger import FILE_NAME, Ledger
from espressogym.factory.tables import CaseOutcome
from espressogym.spec.errors import EspressoGymError
from espressogym.spec.reasons import Reason, Rejection
from espressogym.spec.settings import load_settings


def outcome(source, method, status="qualified"):
    where = {"source": source, "root": ".", "path": "T.kt", "class_name": "T"}
    return CaseOutcome(**where, method=method, status=status)


@pytest.fixture(params=["sqlite", "postgresql"])
def reopen(request, tmp_path):
    url = request.getfixturevalue("postgres_server")() if request.param == "postgresql" else None
    return lambda: Ledger(tmp_path, load_settings(ledger_url=url))


def test_a_result_is_recalled_only_by_its_own_key(reopen):
    result = Rejection(code=Reason.FLAKY, detail="Café'; --")
    reopen().remember("qualify", "key", result, 1.5)
    assert reopen().recall("qualify", "key", Rejection) == (result, 1.5)
    assert reopen().recall("build", "key", Rejection) is None


def test_a_rerun_replaces_its_own_outcomes_and_no_others(reopen):
    reopen().record([outcome("a", "kept"), outcome("a", "removed"), outcome("b", "other")])
    reopen().record([outcome("a", "kept", "rejected")], replacing="a")
    rows = [(row.method, row.status) for row in reopen().cases()]
    assert rows == [("kept", "rejected"), ("other", "qualified")]


def test_the_migrations_give_the_tables_of_the_models(tmp_path, settings):
    Ledger(tmp_path, settings)
    with create_engine(f"sqlite:///{tmp_path / FILE_NAME}").connect() as connection:
        assert compare_metadata(MigrationContext.configure(connection), SQLModel.metadata) == []


def test_a_ledger_of_the_first_format_opens_whole(tmp_path, settings):
    config = Config()
    config.set_main_option("script_location", "espressogym.factory:migrations")
    with create_engine(f"sqlite:///{tmp_path / FILE_NAME}").begin() as connection:
        config.attributes["connection"] = connection
        command.upgrade(config, "1")
        connection.exec_driver_sql("INSERT INTO project_outcome VALUES ('a', '.', 9, 4, 'No', 2)")
    (project,) = Ledger(tmp_path, settings).projects()
    assert (project.tests, project.problem, project.progress) == (9, "No", None)


def test_a_newer_ledger_is_refused(tmp_path, settings):
    Ledger(tmp_path, settings)
    with sqlite3.connect(tmp_path / FILE_NAME) as connection:
        connection.execute("UPDATE alembic_version SET version_num = '999'")
    with pytest.raises(EspressoGymError, match="newer"):
        Ledger(tmp_path, settings)


def test_a_damaged_ledger_is_refused_and_kept(tmp_path, settings):
    (tmp_path / FILE_NAME).write_text("not a database, but somebody's notes")
    with pytest.raises(EspressoGymError, match="cannot be used"):
        Ledger(tmp_path, settings)
    assert (tmp_path / FILE_NAME).read_text().endswith("notes")


def test_a_server_that_is_down_is_named_without_its_password(tmp_path):
    url = f"postgresql://me:hunter2@/ledger?host={tmp_path}"
    with pytest.raises(EspressoGymError, match="cannot be used") as refusal:
        Ledger(tmp_path, load_settings(ledger_url=url))
    assert "hunter2" not in str(refusal.value)
