"""Writes a run to a file."""

from pathlib import Path

import pandas as pd
from django.contrib.gis.db.models.functions import AsWKB

from parcels.core.writers import check_destination, holds_geometry, write_table
from parcelsight.database.large_reads import read_large_frame
from parcelsight.progress import stage
from parcelsight.summary import Summary
from valuation.core.fields import METHOD_FIELDS, PROBABILITY, ROLL_PARTS
from valuation.core.runs.assessed import assessed_values
from valuation.core.runs.totals import account_for
from valuation.services.runs.figures import OUTPUT_NAMES, SHOWN_FIELDS, ParcelsWithFigures
from valuation.services.runs.reader import RunReader

_OF_THE_ROLL = ("property_class", "run_address", "neighborhood", "roll_value", *ROLL_PARTS)


def export_estimates(*, reader: RunReader, path: Path) -> Summary:
    check_destination(path)
    run, parcels = reader.required_run, reader.parcels().filter(in_run=True)
    with stage(f"Writing {path.name}"):
        frame = write_figures(reader, parcels, path, *METHOD_FIELDS, PROBABILITY, *_OF_THE_ROLL)
    return {
        "jurisdiction": reader.jurisdiction.slug,
        "file": str(path),
        "run": run.pk,
        "status": run.status,
        "valuation_date": run.valuation_date.isoformat(),
        "price_target": run.price_target,
        "rows": len(frame),
        "overridden_prices": int((frame["price_source"] == "override").sum()),
        "overridden_conditions": int((frame["condition_source"] == "override").sum()),
        **account_for(frame),
        "total_assessed": int(frame["assessed_value"].sum()),
    }


def write_figures(
    reader: RunReader, parcels: ParcelsWithFigures, path: Path, *more_fields: str
) -> pd.DataFrame:
    shapes = {"shape": AsWKB("geometry")} if holds_geometry(path) else {}
    frame = read_figures(reader, parcels, *SHOWN_FIELDS, *more_fields, **shapes)
    write_table(frame.rename(columns={"shape": "geometry"}), path)
    return frame


def read_figures(
    reader: RunReader, parcels: ParcelsWithFigures, *fields: str, **expressions: AsWKB
) -> pd.DataFrame:
    """The fields under users' names, in the order of the ids, and then the assessed values."""
    frame = read_large_frame(parcels.order_by("account"), "account", *fields, **expressions)
    return frame.rename(columns=OUTPUT_NAMES).join(assessed_values(frame, **reader.assessing()))
