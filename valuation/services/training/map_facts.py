"""Loads a jurisdiction's parcel map, and adds the facts that it gives to parcels and sales."""

from collections.abc import Collection
from functools import cached_property

import pandas as pd
import shapely
from django.db.models.expressions import RawSQL

from parcels.core.frames import ParcelFrame
from parcels.models import Assessment, Jurisdiction
from parcels.services.trained import input_digest
from parcelsight.database.large_reads import read_large_sql
from parcelsight.database.prepared import sql_of
from valuation.core.price.inputs.parcel_map import OUTLINE, ParcelMap, outline_facts

# The whole map is held in memory, and probing an outline takes longer than valuing its parcel.
MAX_PARCELS = 200_000


class MapFacts:
    def __init__(self, jurisdiction: Jurisdiction) -> None:
        self.jurisdiction = jurisdiction

    @property
    def is_affordable(self) -> bool:
        return not self.jurisdiction.parcels.order_by("account")[MAX_PARCELS:].exists()

    def added_to(self, rows: ParcelFrame, names: Collection[str]) -> ParcelFrame:
        """The facts of an outline are blank in a row that is no stored parcel."""
        if not names:
            return rows
        facts = self._map.surroundings(*rows[["longitude", "latitude"]].to_numpy("float64").T)
        if OUTLINE.keys() & set(names):
            own = self._outlines.reindex(rows["parcel"].fillna(-1).to_numpy("int64"))
            own = own.astype(object).where(own.notna(), None).to_numpy()
            facts = facts.join(outline_facts(own, self._outlines.drop_duplicates().to_numpy()))
        return rows.join(facts[list(names)].set_axis(rows.index))

    def digest(self) -> str:
        return input_digest(self._map.parcels)

    @cached_property
    def _map(self) -> ParcelMap:
        latest = Assessment.objects.latest_of(RawSQL("parcel.id", []))
        active = sql_of(self.jurisdiction.parcels.active().values("pk"))
        return ParcelMap(
            read_large_sql(
                f"""
                SELECT parcel.id AS parcel, longitude, latitude, property_class, living_area,
                       lot_area, year_built, building_value,
                       CASE WHEN ST_Dimension(geometry) = 2 THEN ST_AsBinary(geometry) END outline
                FROM parcels_parcel parcel LEFT JOIN LATERAL ({sql_of(latest)}) roll ON true
                WHERE parcel.id IN ({active}) ORDER BY account
                """
            )
        )

    @cached_property
    def _outlines(self) -> pd.Series:
        """In metres, by the parcels' keys."""
        stored = self._map.parcels.set_index("parcel")["outline"].dropna()
        shapes = shapely.from_wkb(stored.to_numpy(object))
        shapes = shapely.transform(shapes, lambda points: self._map.metres(*points.T))
        return pd.Series(shapes, stored.index.astype("int64"), dtype=object)
