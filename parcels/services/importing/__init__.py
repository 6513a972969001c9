"""Stores what a source holds, in one transaction, and accounts for every row."""
