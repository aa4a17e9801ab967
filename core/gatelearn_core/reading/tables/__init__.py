"""Finds the table among the cells of a text file or a spreadsheet."""
