import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

from espressogym.toolchain.conda import ensure_package


@pytest.fixture(scope="session")
def postgres_server(settings):
    """Gives a function that makes an empty database, and returns its URL."""
    import psycopg

    programs = ensure_package("postgresql", "postgresql", settings, title="PostgreSQL") / "bin"
    folder = Path(tempfile.mkdtemp())
    # PostgreSQL refuses to run as root, so there it is shown another user id.
    as_user = []
    if os.geteuid() == 0:
        as_user = ["unshare", "--user", "--map-user=65534", "--map-group=65534"]

    def run(program, *arguments):
        command = [*as_user, programs / program, "-D", folder / "data", *arguments]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)

    run("initdb", "--no-sync", "--auth=trust", "--username=tests", "--encoding=UTF8")
    run("pg_ctl", "start", "-l", folder / "log", "-o", f"-h '' -k {folder} -F")
    names = (f"ledger{number}" for number in range(1000))

    def create():
        name = next(names)
        with psycopg.connect(f"host={folder} user=tests dbname=postgres", autocommit=True) as admin:
            admin.execute(f"CREATE DATABASE {name}")
        return f"postgresql://tests@/{name}?host={folder}"

    yield create
    run("pg_ctl", "stop", "--mode=immediate")
    shutil.rmtree(folder)
