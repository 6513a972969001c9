"""Jurisdictions, parcels, assessments and sales, and the reading of offices' files."""
