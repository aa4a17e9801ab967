"""Alembic runs this. The connection is already in a transaction that holds the upgrade lock."""

from alembic import context

context.configure(**context.config.attributes)
context.run_migrations()
