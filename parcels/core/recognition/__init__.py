"""Recognises the roles of a table's columns. `columns.py` is the way in."""
