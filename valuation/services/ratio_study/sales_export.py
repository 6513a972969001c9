"""Writes every sale beside a run's value, so that a ratio study can be checked or made anew."""

from contextlib import suppress
from pathlib import Path

import pandas as pd
from django.db.models import F

from parcels.core.writers import check_destination, holds_geometry, write_table
from parcels.models import SaleListing
from parcelsight.database.large_reads import read_large_frame
from parcelsight.errors import InputError, NotEnoughDataError
from parcelsight.summary import Summary
from valuation.services.ratio_study.study import study_run
from valuation.services.runs.reader import RunReader

_SAME_SALE = ["parcel", "date", "price"]
_COLUMNS = [
    *("id", "date", "price", "deed", "parcels", "valid", "reason", "in_study"),
    *("property_class", "neighborhood", "adjusted_price", "value", "ratio"),
    *("held_out_value", "held_out_ratio"),
]


def export_sales(*, reader: RunReader, path: Path) -> Summary:
    """A row for each parcel of each sale. Only the sales in the study are adjusted for time."""
    check_destination(path)
    if holds_geometry(path) and path.suffix.lower() != ".parquet":
        raise InputError("Sales have no outlines. Name a .csv, .tsv, .xlsx or .parquet file.")
    run, sales = reader.required_run, _sales(reader)
    studied = sales[:0][_SAME_SALE].assign(sale_price=0.0, estimate=0.0)
    with suppress(NotEnoughDataError):
        studied = study_run(reader)[1][list(studied)].drop_duplicates(_SAME_SALE)
    sales = sales.merge(studied.assign(valid=True), "left", [*_SAME_SALE, "valid"])
    adjusted = sales["sale_price"]
    table = sales.assign(
        date=sales["date"].dt.date,
        in_study=adjusted.notna(),
        adjusted_price=adjusted.round().astype("Int64"),
        ratio=(sales["value"].astype("float64") / adjusted).round(4),
        held_out_value=sales["estimate"].round().astype("Int64"),
        held_out_ratio=(sales["estimate"] / adjusted).round(4),
    )
    write_table(table[_COLUMNS], path)
    return {
        "jurisdiction": reader.jurisdiction.slug,
        "file": str(path),
        "run": run.pk,
        "status": run.status,
        "rows": len(table),
        "valid": int(table["valid"].sum()),
        "in_study": int(table["in_study"].sum()),
        "total_price": int(table["price"].sum()),
    }


def _sales(reader: RunReader) -> pd.DataFrame:
    listings = SaleListing.objects.filter(sale__jurisdiction=reader.jurisdiction)
    names = ("date", "price", "deed", "valid", "reason", "decision_reason")
    sales = read_large_frame(
        listings, "sale", "parcel", **{f"of_{name}": F(f"sale__{name}") for name in names}
    )
    sales = sales.drop_duplicates().rename(columns=lambda name: name.removeprefix("of_"))
    sales["parcels"] = sales.groupby("sale")["parcel"].transform("size")
    sales["reason"] = sales["decision_reason"].where(lambda why: why > "", sales["reason"])
    sold = reader.parcels().filter(pk__in=listings.values("parcel"))
    figures = read_large_frame(sold, "id", "account", "property_class", "neighborhood", "price")
    figures = figures.rename(columns={"id": "parcel", "account": "id", "price": "value"})
    return sales.merge(figures, on="parcel").sort_values(["date", "sale", "id"])
