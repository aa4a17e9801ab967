"""Alembic scripts. The store passes in its connection."""
