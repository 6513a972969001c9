"""Aerial chips, cut from orthophotos and from services."""
