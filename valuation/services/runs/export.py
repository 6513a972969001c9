"""Writes a run to a file."""

from pathlib import Path

import pandas as pd
from django.contrib.gis.db.models.functions import AsWKB

from parcels.core.writers import check_destination, holds_geometry, write_table
from parcelsight.database.large_reads import read_large_frame
from parcelsight.progress import stage
from parcelsight.summary import Summary
from valuation.core.runs.totals import account_for
from valuation.services.runs.figures import OUTPUT_NAMES, SHOWN_FIELDS, ParcelsWithFigures
from valuation.services.runs.reader import RunReader


def export_estimates(*, reader: RunReader, path: Path) -> Summary:
    check_destination(path)
    run, parcels = reader.required_run, reader.parcels(details=False).filter(in_run=True)
    with stage(f"Writing {path.name}"):
        frame = write_figures(parcels, path)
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
    }


def write_figures(parcels: ParcelsWithFigures, path: Path, *more_fields: str) -> pd.DataFrame:
    shapes = {"shape": AsWKB("geometry")} if holds_geometry(path) else {}
    frame = read_large_frame(
        parcels.order_by("account"), "account", *SHOWN_FIELDS, *more_fields, **shapes
    ).rename(columns=OUTPUT_NAMES | {"shape": "geometry"})
    write_table(frame, path)
    return frame
