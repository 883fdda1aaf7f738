"""Ledger format 1."""

from alembic import op
from sqlalchemy import Boolean, Column, Float, Integer, String

revision = "1"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "stage_result",
        Column("stage", String, primary_key=True),
        Column("key", String, primary_key=True),
        Column("result", String, nullable=False),
        Column("seconds", Float, nullable=False),
    )
    op.create_table(
        "project_outcome",
        Column("source", String, primary_key=True),
        Column("root", String, primary_key=True),
        Column("tests", Integer, nullable=False),
        Column("ui", Integer, nullable=False),
        Column("problem", String),
        Column("build_seconds", Float),
    )
    op.create_table(
        "case_outcome",
        Column("source", String, primary_key=True),
        Column("path", String, primary_key=True),
        Column("class_name", String, primary_key=True),
        Column("method", String, primary_key=True),
        Column("root", String, nullable=False),
        Column("status", String, nullable=False),
        Column("stage", String),
        Column("code", String),
        Column("detail", String),
        Column("line", Integer),
        Column("goal", String),
        Column("proven", Boolean, nullable=False),
        Column("qualify_key", String),
        Column("config_path", String),
        Column("model_requests", Integer, nullable=False),
        Column("model_retries", Integer, nullable=False),
        Column("model_tokens", Integer, nullable=False),
        Column("model_cost_usd", Float),
        Column("label_seconds", Float, nullable=False),
    )
