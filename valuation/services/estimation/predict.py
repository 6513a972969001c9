"""Values the rows of a table, storing nothing."""

from dataclasses import replace
from pathlib import Path

import pandas as pd

from parcels.core.accounts import combine_buildings, description_columns, ids_from_content
from parcels.core.frames import ParcelFrame
from parcels.core.mapping import Mapping
from parcels.core.records import Records, read_records
from parcels.core.roles import attribute_name
from parcels.core.sources import read_source
from parcels.core.table import ReadOptions
from parcels.core.text import listing, match_ids
from parcels.core.writers import check_destination, write_table
from parcels.models import Jurisdiction
from parcels.services.frames import load_parcels, parcel_keys, remembered_mappings, role_columns
from parcels.services.importing.outlines import check_same_area
from parcelsight.errors import InputError, NotEnoughDataError
from parcelsight.progress import stage
from parcelsight.summary import Summary
from valuation.core.fields import METHOD_DETAILS, MONEY, REASONS
from valuation.core.frames import FeatureFrame
from valuation.core.runs.totals import account_for
from valuation.models import PriceModelRecord
from valuation.services.estimation.latest_models import LatestModels
from valuation.services.valuation_date import default_valuation_date


def predict_price(
    *,
    jurisdiction: Jurisdiction,
    source: str,
    path: Path,
    read: ReadOptions | None = None,
    mapping: Mapping | None = None,
) -> Summary:
    check_destination(path)
    if path.exists() and Path(source).exists() and path.samefile(source):
        raise InputError(f"{path.name} is the input too. Name another file for the output.")
    if not PriceModelRecord.objects.filter(jurisdiction=jurisdiction).exists():
        raise NotEnoughDataError(
            f"{jurisdiction} has no price model yet. Run revalue or train_price."
        )
    models, mapping = LatestModels(jurisdiction), mapping or Mapping()
    with stage("Valuing rows"):
        table = read_source(source, read or ReadOptions())
        # What a row says of its own sale has no bearing on its value.
        mapping = replace(mapping, columns=mapping.columns | {"price": [], "valid": []})
        records = read_records(table, mapping, remembered_mappings(jurisdiction.slug))
        if "geometry" in records.rows:
            check_same_area(jurisdiction, records.rows)
        rows = _dated(models, jurisdiction, _describe(jurisdiction, records))
        figures = models.appraise(rows)[0].drop(columns=list(METHOD_DETAILS))
    figures = rows.filter(["id"]).join([figures, rows.filter(["geometry"])])
    figures = figures.reindex(figures.index.union(list(table.malformed)))
    for row, reason in records.remarks.rejections.items():
        figures.loc[row, figures.columns.drop("id")] = None
        figures.loc[row, list(REASONS)] = reason
    write_table(figures.astype(dict.fromkeys(MONEY, "Int64")), path)

    notes = models.notes(rows.assign(blanks=models.blanks(rows)), least_share=0)
    if len(warnings := records.remarks.all_warnings()):
        notes += [
            f"{problem} Rows {listing(numbers, 5)}."
            for problem, numbers in warnings.groupby("problem")["row"]
        ]
    return {
        "jurisdiction": jurisdiction.slug,
        "file": str(path),
        "rows": len(figures),
        "notes": notes,
        **account_for(figures),
    }


def _describe(jurisdiction: Jurisdiction, records: Records) -> ParcelFrame:
    """Each row, completed from the stored parcel of its id in the columns that the table lacks."""
    own_sale = records.sales[records.sales["place"] == 0]
    unread = own_sale["unread_date"].dropna()
    records.remarks.reject("The date " + unread + " cannot be read.")
    rows = records.rows.assign(sold=own_sale["date"])
    if rows.empty:
        raise InputError(f"No row can be read. {next(iter(records.remarks.rejections.values()))}")
    if "id" not in rows:
        # The id that an import would give, so that the row finds its stored pictures.
        of_the_sale = [attribute_name(name) for name in role_columns(jurisdiction).values()]
        rows["id"] = ids_from_content(
            records.rows.drop(columns=of_the_sale, errors="ignore"), records.sales
        )
    rows = combine_buildings(rows) if rows["id"].notna().all() else rows
    keys = parcel_keys(jurisdiction)
    rows["parcel"] = match_ids(rows["id"], keys.index.to_series()).map(keys).astype("Int64")
    stored = load_parcels(jurisdiction, rows["parcel"].dropna().tolist()).set_index("parcel")
    lacking = stored.columns.difference(rows.columns)
    rows = rows.join(stored[lacking], on="parcel")
    if "geometry" in rows:
        for name in ("longitude", "latitude"):
            rows[name] = rows[name].fillna(rows["parcel"].map(stored[name]).astype("float64"))
    is_described = bool(description_columns(records.rows))
    demolished = rows["demolished"].fillna(False).astype(bool) & (not is_described)
    return rows.assign(date=rows["sold"], demolished=demolished)


def _dated(models: LatestModels, jurisdiction: Jurisdiction, rows: ParcelFrame) -> FeatureFrame:
    """A row without a date is valued as the parcel stands, at the valuation date."""
    today = pd.Timestamp(default_valuation_date(jurisdiction))
    rows = rows.assign(date=rows["date"].fillna(today))
    is_past = rows["date"] < today
    described = pd.concat([models.features.as_sold(rows[is_past]), models.as_is(rows[~is_past])])
    return described.sort_index()
