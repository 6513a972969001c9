"""Grades of condition from pictures."""
