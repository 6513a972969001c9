"""Cuts each parcel's aerial chip from an orthophoto."""

from datetime import date
from pathlib import Path

import pandas as pd

from imagery.core.orthophoto import cut_chips
from imagery.core.pictures import SMALLEST_SIDE, inspect_picture, to_jpeg
from imagery.models import Tile
from imagery.services.storing import attach, save_file
from parcels.core.text import listing
from parcels.models import Jurisdiction
from parcelsight.database.frames import read_frame
from parcelsight.errors import InputError, NotEnoughDataError
from parcelsight.progress import track
from parcelsight.summary import Summary

MOST_PIXELS, MOST_METRES = 2048, 2000


def fetch_tiles(
    *,
    jurisdiction: Jurisdiction,
    source: str,
    metres: float,
    pixels: int,
    taken: date | None = None,
) -> Summary:
    if "://" in source:
        raise InputError("fetch_tiles reads a GeoTIFF or a folder of them, not a web address.")
    if not (SMALLEST_SIDE <= pixels <= MOST_PIXELS and 1 <= metres <= MOST_METRES):
        raise InputError(
            f"A chip is {SMALLEST_SIDE} to {MOST_PIXELS} pixels and 1 to {MOST_METRES} metres wide."
        )
    parcels = read_frame(
        jurisdiction.parcels.filter(retirement=""), "id", "account", "longitude", "latitude"
    )
    # Neighbours in turn read the same blocks of the file while they are cached.
    located = (
        parcels.dropna()
        .assign(strip=parcels["latitude"].round(2))
        .dropna()
        .sort_values(["strip", "longitude"])
    )
    if located.empty:
        raise NotEnoughDataError(
            "No parcel has a location, so no chip can be cut. Import outlines or coordinates."
        )
    chips = cut_chips(
        Path(source),
        located["longitude"].to_numpy(),
        located["latitude"].to_numpy(),
        metres,
        pixels,
    )
    saved = [
        save_file(inspect_picture(to_jpeg(chip))) | {"parcel_id": parcel}
        for parcel, chip in zip(
            located["id"], track(chips, "Cutting chips", len(located)), strict=True
        )
        if chip is not None
    ]
    if not saved:
        raise InputError(f"{source} covers none of {jurisdiction}'s parcels.")
    tiles = pd.DataFrame(saved).assign(taken=taken, source=Path(source).name, ground_metres=metres)
    outside = located.loc[~located["id"].isin(tiles["parcel_id"]), "account"]
    return {
        "jurisdiction": jurisdiction.slug,
        "parcels": len(parcels),
        **attach(jurisdiction=jurisdiction, model=Tile, views=tiles),
        "without_location": len(parcels) - len(located),
        "not_covered": len(outside),
        "not_covered_ids": listing(outside) or None,
    }
