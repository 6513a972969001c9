"""Sets aside the photos that say nothing about their parcels, so that no model reads them."""

from datetime import date, timedelta

import pandas as pd
from django.db.models import Count, OuterRef, Subquery

from imagery.core.near_duplicates import group_near_duplicates
from imagery.core.stock import MIN_PARCELS, is_stock
from imagery.models import Photo
from parcels.models import Assessment, Jurisdiction
from parcels.services.jurisdictions import writing
from parcelsight.database.frames import read_frame, update_rows
from parcelsight.database.keys import key_list

Reason = Photo.SetAside


def set_aside_untelling(jurisdiction: Jurisdiction) -> dict[str, int]:
    """Judges every photo anew, and counts those set aside by reason. What people said stays."""
    with writing(jurisdiction.slug):
        photos = Photo.objects.filter(parcel__jurisdiction=jurisdiction)
        judged = photos.exclude(set_aside=Reason.REMOVED)
        fields = ("id", "picture", "picture__fingerprint", "taken", "set_aside", "is_vouched_for")
        rows = read_frame(judged, *fields)
        if rows.empty:
            return {}
        # It is already tomorrow in some time zones.
        is_future = rows["taken"] > pd.Timestamp(date.today() + timedelta(days=1))
        reasons = pd.Series("", rows.index).mask(is_future, Reason.FUTURE.value)
        reasons[rows["id"].isin(_stock(rows)) & ~rows["is_vouched_for"]] = Reason.STOCK.value
        changed = rows[["id"]].assign(set_aside=reasons)[reasons != rows["set_aside"].fillna("")]
        if len(update_rows(changed, Photo)):
            jurisdiction.revise()
        counts = judged.exclude(set_aside="").values_list("set_aside").annotate(Count("pk"))
        return {Reason(reason).label: count for reason, count in counts}


def _stock(rows: pd.DataFrame) -> pd.Series:
    """The keys of the stock pictures. Only the parcels of repeated ones are read."""
    groups = group_near_duplicates(rows["picture"], rows["picture__fingerprint"])
    repeated = rows[["id"]].assign(duplicate_group=groups)
    repeated = repeated[groups.map(groups.value_counts()) >= MIN_PARCELS]
    if repeated.empty:
        return repeated["id"]
    built = Subquery(Assessment.objects.latest_of(OuterRef("parcel")).values("year_built"))
    photos = Photo.objects.filter(pk__in=key_list(repeated["id"].tolist())).annotate(
        year_built=built
    )
    places = read_frame(
        photos, "id", "parcel", "parcel__longitude", "parcel__latitude", "year_built"
    )
    shown = repeated.merge(places.rename(columns=lambda name: name.removeprefix("parcel__")))
    return shown.loc[is_stock(shown), "id"]
