"""Reads a table of bits as the truth table that somebody typed or a logic tool exported."""
