"""Connections, the schema and its upgrades."""
