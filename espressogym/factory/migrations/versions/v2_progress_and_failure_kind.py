"""Ledger format 2."""

from alembic import op
from sqlalchemy import Column, String

revision = "2"
down_revision = "1"


def upgrade() -> None:
    op.add_column("project_outcome", Column("failure_kind", String))
    op.add_column("project_outcome", Column("progress", String))
