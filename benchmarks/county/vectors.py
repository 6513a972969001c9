"""Stores a stand-in vector for every parcel: `python -m benchmarks.county.vectors FILE`.

No picture is encoded. Each vector has the default aerial encoder's length, and holds the lot's
trees and pool among noise, so that the price model finds it worth using.
"""

import hashlib
import os
import sys

import django
import numpy as np
import pandas as pd

LENGTH, OTHER_FACTORS, BATCH, CHIP_METRES = 768, 14, 100_000, 40


def store_stand_ins(seen: pd.DataFrame) -> None:
    from django.db import transaction

    from imagery.core.encoders import find_encoder
    from imagery.core.vectors import STORED_TYPE
    from imagery.models import Kind, Picture, Tile, Vector
    from imagery.services.vectors import chosen_encoder
    from parcels.models import Jurisdiction
    from parcels.services.frames import parcel_keys
    from parcelsight.database.first_load import first_load
    from parcelsight.database.frames import copy_frame, refresh_statistics

    county, rng = Jurisdiction.objects.get(), np.random.default_rng(0)
    version = find_encoder(chosen_encoder(county, Kind.AERIAL)).version
    seen["parcel_id"] = seen["id"].map(parcel_keys(county))
    mixing = rng.normal(size=(2 + OTHER_FACTORS, LENGTH)).astype("float32")
    with transaction.atomic(), first_load(len(seen), Picture, Tile, Vector):
        for start in range(0, len(seen), BATCH):
            lots = seen.iloc[start : start + BATCH]
            others = rng.normal(size=(len(lots), OTHER_FACTORS))
            factors = np.column_stack([lots["trees"] / 2, lots["pool"] * 2.5, others])
            noise = rng.standard_normal((len(lots), LENGTH), "float32")
            values = (factors.astype("float32") @ mixing + 2 * noise).astype(STORED_TYPE)
            digests = [hashlib.sha256(each.encode()).hexdigest() for each in lots["id"]]
            chips = pd.DataFrame({"picture_id": digests}, lots.index)
            copy_frame(
                pd.DataFrame({"digest": digests, "format": "jpg", "is_kept": False}), Picture
            )
            copy_frame(
                chips.assign(
                    parcel_id=lots["parcel_id"], source="stand-in", ground_metres=CHIP_METRES
                ),
                Tile,
            )
            stored = [row.tobytes() for row in values]
            copy_frame(chips.assign(encoder_version=version, values=stored), Vector)
        refresh_statistics(Picture, Tile, Vector)


if __name__ == "__main__":
    os.environ["DJANGO_SETTINGS_MODULE"] = "parcelsight.settings"
    django.setup()
    store_stand_ins(pd.read_parquet(sys.argv[1]))
