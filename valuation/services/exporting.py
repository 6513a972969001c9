"""Writes a run, by default the current one, to a file."""

from pathlib import Path
from typing import Any

import pandas as pd
from django.contrib.gis.db.models.functions import AsWKB
from django.db.models import QuerySet

from parcels.core.writers import check_destination, holds_geometry, write_table
from parcels.models import Jurisdiction
from parcelsight.database.large_reads import read_large_frame
from parcelsight.progress import stage
from parcelsight.summary import Summary
from valuation.core.totals import account_for
from valuation.models import Run
from valuation.services.figures import SHOWN_FIELDS, parcels_with_figures
from valuation.services.runs import require_run


def export_estimates(*, jurisdiction: Jurisdiction, path: Path, run: Run | None = None) -> Summary:
    check_destination(path)
    run = run or require_run(jurisdiction)
    parcels = parcels_with_figures(jurisdiction, run).filter(in_run=True)
    with stage(f"Writing {path.name}"):
        frame = write_figures(parcels, path)
    return {
        "jurisdiction": jurisdiction.slug,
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


def write_figures(parcels: QuerySet[Any], path: Path, *more_fields: str) -> pd.DataFrame:
    shapes = {"shape": AsWKB("geometry")} if holds_geometry(path) else {}
    frame = read_large_frame(
        parcels.order_by("account"), "account", *SHOWN_FIELDS, *more_fields, **shapes
    ).rename(columns={"account": "id", "shape": "geometry"})
    write_table(frame, path)
    return frame
