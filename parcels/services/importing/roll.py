"""Stores a file of accounts: their parcels, assessments and sales."""

from dataclasses import dataclass, field

import pandas as pd

from parcels.core import accounts, plausibility
from parcels.core.frames import RowFrame
from parcels.core.geometry import is_outline
from parcels.core.membership import is_among
from parcels.core.records import Records
from parcels.core.table import Table
from parcels.models import Assessment, Import, Jurisdiction, Parcel, Sale, SaleListing
from parcels.services.frames import parcel_keys
from parcels.services.importing import comparison, corrections, lineage, outlines, renumbering
from parcels.services.importing.accounts import (
    store_assessments,
    store_parcels,
    stored_assessments,
    stored_years,
)
from parcels.services.importing.buildings import combine_with_stored
from parcels.services.importing.corrections import Correction
from parcels.services.importing.outcome import ADDED, UPDATED, Stored
from parcels.services.importing.sales import SalesFile, judge_listings, store_listings
from parcelsight.database.first_load import first_load
from parcelsight.database.frames import refresh_statistics
from parcelsight.summary import Summary

_VALUES = ["land_value", "building_value", "total_value"]


@dataclass
class RollImport:
    current: Import
    table: Table
    records: Records
    # Of the stored parcels, by their ids.
    keys: pd.Series
    correction: Correction | None
    stored: Stored = field(default_factory=Stored)
    # A table of details only adds to the parcels of the roll that it came with.
    is_detail: bool = False

    @property
    def jurisdiction(self) -> Jurisdiction:
        return self.current.jurisdiction

    @property
    def is_roll(self) -> bool:
        return not self.records.mapping.lists_sales

    def store(self) -> Stored:
        rows = self._identified_rows()
        if rows.empty:
            return self.stored
        years = rows.get("roll_year", pd.Series(dtype="float64"))
        earlier_years = stored_years(self.jurisdiction)
        is_new_year = bool(years.max() > earlier_years.max())
        is_old_year = bool(years.max() < earlier_years.max())
        has_stored, before = len(self.keys) > 0, self._tally(rows)

        renumbered = (
            self._renumber(rows, years.max(), is_old_year) if has_stored else rows["id"][:0]
        )
        if self.correction:
            corrections.clear_wrong_columns(self.correction, rows, self.keys)
        rows = self._combined(rows)
        if rows.empty:
            return self.stored
        self._stop(plausibility.odd_roll_year(years))
        by_column = self._compare(rows, is_new_year) if has_stored else []

        file = SalesFile(self.current, self.table, self.records, is_new_year, is_old_year)
        outcome, listings = self._write(rows, file)
        outcome[outcome.index.isin(renumbered.index) & (outcome < ADDED)] = UPDATED
        if self.correction:
            corrections.clear_leftovers(self.correction, rows, listings["listing"])
        self._link(rows, pd.concat([years, earlier_years]).nunique() > 1, is_old_year)
        reasons = listings["listing"].map(judge_listings(self.jurisdiction)).astype("str")
        refresh_statistics(Sale)
        self.stored.outcome = outcome
        self.stored.set_aside = listings.assign(reason=reasons)[reasons.notna().to_numpy()]
        if has_stored:
            self._describe_changes(before, self._tally(rows), renumbered, listings, by_column)
        return self.stored

    def _identified_rows(self) -> RowFrame:
        """The rows that can be stored, each with its id and the date of its own sale."""
        records = self.records
        own_sale = records.sales[records.sales["place"] == 0]
        rows = records.rows.assign(sold=own_sale["date"], price=own_sale["price"])
        rows["id"] = accounts.checked_ids(rows["id"], self.keys.index.to_series(), records.remarks)
        if self.is_detail:
            unknown = rows.index[~is_among(rows["id"], self.keys.index)]
            records.remarks.reject(pd.Series("The roll has no parcel of this id.", unknown))
            self.stored.omitted = int((~is_among(self.keys.index.to_series(), rows["id"])).sum())
        accounts.reject_contradictions(accounts.accepted(rows, records.remarks), records.remarks)
        return accounts.accepted(rows, records.remarks)

    def _renumber(self, rows: RowFrame, year: float, is_old_year: bool) -> pd.Series:
        """Carries parcels over to their new ids, and gives rows with former ids today's.

        Returns the former id by row.
        """
        pairs = pd.Series(dtype="str")
        if self.correction:
            pairs = corrections.corrected_ids(self.correction, rows, self.keys)
        if pairs.empty and self.is_roll and not (is_old_year or self.is_detail):
            pairs = renumbering.find_renumbered(self.jurisdiction, rows)
        if len(pairs):
            renumbering.renumber(self.jurisdiction, pairs.map(self.keys), year)
            self.keys = parcel_keys(self.jurisdiction)
        former = rows["id"][is_among(rows["id"], pairs.index.astype("str"))].map(pairs)
        self.records.remarks.warn(former, "The id is new, and continues a stored parcel.")
        today = renumbering.current_ids(self.jurisdiction, rows["id"])
        self.records.remarks.warn(today[today != rows["id"]], "The parcel now has another id.")
        rows["id"] = today
        return former

    def _combined(self, rows: RowFrame) -> RowFrame:
        if not self.is_roll:
            return accounts.combine_buildings(rows)
        return combine_with_stored(self.jurisdiction, rows, len(self.keys), self.records.remarks)

    def _compare(self, rows: RowFrame, is_new_year: bool) -> list[Summary]:
        restated = self.correction.columns if self.correction else []
        restated += ["longitude", "latitude"] * self.stored.may_move
        self._stop(
            *comparison.unlike_stored(
                self.jurisdiction, rows, self.keys, restated, is_new_year and self.is_roll
            )
        )
        # A list of sales overwrites no roll.
        return (
            comparison.largest_changes(self.jurisdiction, rows, self.keys) if self.is_roll else []
        )

    def _write(self, rows: RowFrame, file: SalesFile) -> tuple[pd.Series, pd.DataFrame]:
        """By row, what storing it did, and its listings. Gives the rows their `parcel`."""
        jurisdiction = self.jurisdiction
        if len(reused := renumbering.reuse_ids(jurisdiction, rows["id"])):
            self.keys = parcel_keys(jurisdiction)
        keys = self.keys
        assessed = stored_assessments(keys[is_among(keys.index.to_series(), rows["id"])])
        with first_load(len(rows), Parcel, Assessment):
            rows["parcel"], of_parcel = store_parcels(jurisdiction, rows, keys, assessed)
            listings = store_listings(file, rows, self.correction, keys)
            rows["stored_date"] = listings["stored_date"].groupby(level=0).first()
            of_assessment = store_assessments(rows, assessed, not self.is_roll)
        refresh_statistics(Parcel, Assessment, SaleListing)
        of_parcel = of_parcel.mask(rows["parcel"].isin(reused), ADDED)
        outcome = pd.concat([of_parcel, of_assessment, listings["outcome"]])
        return outcome.groupby(level=0).max(), listings

    def _link(self, rows: RowFrame, has_several_years: bool, is_old_year: bool) -> None:
        """Joins the parcels to the map, and to those that they follow or leave behind."""
        jurisdiction, remarks = self.jurisdiction, self.records.remarks
        if "map_keys" in rows and "geometry" in rows:
            drawn = is_outline(rows["geometry"]) & rows["map_keys"].notna()
            outlines.store_outlines(jurisdiction, rows[drawn])
        outlines.join_outlines(jurisdiction)
        describes = accounts.description_columns(rows) or "roll_year" in rows
        if self.is_roll and describes and not self.is_detail:
            listed = lineage.listed_keys(self.table, self.records, rows, self.keys)
            compares_years = "roll_year" in rows and has_several_years
            lineage.follow_roll(self.current, self.table, rows, listed, compares_years, is_old_year)
            if compares_years:
                lineage.flag_demolitions(jurisdiction, rows, remarks)
        if "parent_id" in rows:
            lineage.link_parents(jurisdiction, rows, remarks)

    def _tally(self, rows: RowFrame) -> Summary:
        if self.keys.empty:
            return {}
        has_values = len(rows.columns.intersection(_VALUES)) > 0
        return {
            **lineage.count_parcels(self.jurisdiction),
            "listings": self.jurisdiction.sales.exclude(rule="withdrawn").count(),
            "value": comparison.total_value(self.jurisdiction) if has_values else None,
        }

    def _describe_changes(
        self,
        before: Summary,
        after: Summary,
        renumbered: pd.Series,
        listings: pd.DataFrame,
        by_column: list[Summary],
    ) -> None:
        retired = max(after["ended"] - before["ended"], 0)
        sales = listings.drop_duplicates("listing")
        withdrawn = int(sales["is_withdrawn"].sum())
        self.stored.changes = {
            "parcels_added": max(after["active"] - before["active"] + retired, 0),
            "parcels_retired": retired,
            "parcels_renumbered": renumbered.nunique(),
            "sales_added": int((sales["outcome"] == ADDED).sum()),
            "sales_corrected": int(sales["is_corrected"].sum()),
            "sales_withdrawn": withdrawn,
            "total_value_before": before["value"],
            "total_value_after": after["value"],
            "by_column": by_column,
        }
        if withdrawn > max(before["listings"] / 2, plausibility.MIN_COMPARED):
            self._stop(f"It blanks {withdrawn:,} sales, which is most of those stored.")

    def _stop(self, *reasons: str | None) -> None:
        self.stored.stops += [reason for reason in reasons if reason]
