"""Finds the estimates of an earlier run that would come out the same again."""

import hashlib

import numpy as np
import pandas as pd
from django.db.models import Model

from imagery.models import Kind, Photo, Tile
from imagery.services.vectors import parcels_awaiting_chips, typical_chips
from parcels.models import Assessment
from parcelsight import __version__
from parcelsight.database.frames import read_sql
from parcelsight.database.large_reads import read_large_frame
from parcelsight.errors import NotEnoughDataError
from valuation.core.fields import TALLIED
from valuation.models import Estimate, Run
from valuation.services.estimation.latest_models import LatestModels
from valuation.services.training.encoder_pairs import PAIR

_CONTENTS: dict[type[Model], str] = {
    Assessment: "ROW(id, revision)",
    Photo: "record",
    Tile: "record",
}


def run_fingerprint(run: Run, models: LatestModels) -> str:
    """A hash of everything but a parcel's own records that its estimate depends on."""
    parts = [
        __version__,
        run.valuation_date,
        run.jurisdiction.condition_scale,
        models.methods.record.input_digest,
        sorted(models.methods.record.settings.items()),
        models.methods.record.scores["roll"] * 1.0,
        sorted(models.appraiser.choices.items()),
        models.appraiser.factors,
        models.features.map_facts and models.features.map.digest(),
        (run.condition_model_id, run.price_model_id, run.discount_model_id),
        [
            each
            for each in (models.appraiser.price, models.appraiser.discount)
            if isinstance(each, str)
        ],
        [
            np.array(typical_chips(run.jurisdiction, name), float).tobytes()
            for name in _chip_encoders(run)
        ],
    ]
    return hashlib.sha256(repr(parts).encode()).hexdigest()


def hash_parcels(models: LatestModels) -> pd.DataFrame:
    """By key, each active parcel's `id`, its place, and a hash of its records in `row_hash`."""
    features = models.features
    photos = features.photos.assign(why=models.appraiser.why_photos_are_ungraded)
    active = features.jurisdiction.parcels.active()
    parcels = read_large_frame(active, "id", "account", "longitude", "latitude")
    if parcels.empty:
        raise NotEnoughDataError(
            f"{features.jurisdiction} has outlines but no accounts. Import its roll."
        )
    parcels = parcels.set_index(parcels.pop("id").to_numpy("int64")).sort_index()
    hashes = [
        pd.util.hash_pandas_object(each).set_axis(each.index)
        for each in (parcels[["longitude", "latitude"]], photos, features.overrides)
    ]
    hashes += [_hashes(model, parcels.index[0], parcels.index[-1]) for model in _CONTENTS]
    # The last place takes those of other parcels.
    sums = np.zeros(len(parcels) + 1, "int64")
    for each in hashes:
        np.add.at(sums, parcels.index.get_indexer(each.index), each.to_numpy().view("int64"))
    return parcels.rename(columns={"account": "id"}).assign(row_hash=sums[:-1])


def _hashes(model: type[Model], first: int, last: int) -> pd.Series:
    """Hashes each record of a range of parcels. The range spares a join, and packing is quick."""
    # A record's hash is linear, so without a second one, swapped values would sum the same.
    digest = f"hashtextextended(hash_record_extended({_CONTENTS[model]}, 1)::text, 0)"
    packed = read_sql(
        f"SELECT string_agg(int8send(parcel_id) || int8send({digest}), '') AS pairs "
        f"FROM {model._meta.db_table} record WHERE parcel_id BETWEEN %s AND %s "
        "GROUP BY parcel_id >> 16",
        [int(first), int(last)],
    )
    keys, hashes = np.frombuffer(b"".join(packed["pairs"]), ">i8").astype("int64").reshape(-1, 2).T
    return pd.Series(hashes, keys)


def unchanged_estimates(earlier: Run, parcels: pd.DataFrame) -> pd.DataFrame:
    """Loads the `TALLIED` fields of the earlier estimates whose parcels have the same hash now."""
    kept = read_large_frame(Estimate.objects.filter(run=earlier), "parcel", "row_hash", *TALLIED)
    kept = kept.set_index(kept.pop("parcel").to_numpy("int64"))
    same = kept.pop("row_hash") == parcels["row_hash"].astype("Int64").reindex(kept.index)
    return kept[same.fillna(False)]


def lasting_hashes(run: Run, hashes: pd.Series) -> pd.Series:
    """Blanks the hash of a parcel whose chip may yet gain a vector, as no record would change."""
    keys, lasting = hashes.index.tolist(), hashes.astype("Int64")
    for encoder in _chip_encoders(run):
        lasting.loc[parcels_awaiting_chips(run.jurisdiction, encoder, keys)] = pd.NA
    return lasting


def _chip_encoders(run: Run) -> list[str]:
    grader = run.condition_model.settings.get("aerial_encoder") if run.condition_model else None
    priced = run.price_model.settings["encoders"].get(Kind.AERIAL) if run.price_model else None
    return sorted({name for names in (grader, priced) if names for name in names.split(PAIR)})
