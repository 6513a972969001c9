"""The public data sets, as text exactly as their files have it, with their fixed splits."""

import hashlib
from dataclasses import dataclass

import pandas as pd

from benchmarks.harness import DATA

LEBANON_OPTIONS = (
    "--column=map_id=rem mblu map+rem mblu block+rem mblu lot|rem mblu map+rem mblu block",
    "--column=condition=cns eyb code",
)


@dataclass
class Sales:
    name: str
    rows: pd.DataFrame
    ids: pd.Series
    prices: pd.Series
    dates: pd.Series
    # Columns that are no attribute: ids, the price, the date and assessed values.
    not_attributes: list[str]
    options: tuple[str, ...] = ()

    def is_test(self, split: str) -> pd.Series:
        if split == "later":
            return self.dates > self.dates.quantile(0.8)
        return self.ids.map(hash_of) % 5 == 0


def hash_of(id: str) -> int:
    return int(hashlib.sha256(id.encode()).hexdigest()[:8], 16)


def read(name: str, **options: int) -> pd.DataFrame:
    return pd.read_csv(DATA / name, dtype="str", keep_default_na=False, **options)


def king_county() -> Sales:
    rows = read("king_county/kc_house_data.csv")
    return Sales(
        "king-county",
        rows,
        rows["id"],
        rows["price"].astype(float),
        pd.to_datetime(rows["date"]),
        ["id", "price", "date"],
    )


def ames() -> Sales:
    rows = read("ames/ames.csv").merge(read("ames/ames_geo.csv"), how="left").fillna("")
    dates = pd.to_datetime(rows["Yr Sold"] + "-" + rows["Mo Sold"] + "-15")
    return Sales(
        "ames",
        rows,
        rows["PID"],
        rows["SalePrice"].astype(float),
        dates,
        ["Order", "PID", "SalePrice"],
    )


def lucas() -> Sales:
    rows = read("lucas/house.csv.gz")
    dates = pd.to_datetime(rows["sdate"], format="%y%m%d")
    ids = rows.index.to_series().astype("str")
    return Sales(
        "lucas",
        rows,
        ids,
        rows["price"].astype(float),
        dates,
        ["price", "avalue", "sdate"],
        ("--crs=EPSG:2834",),
    )


def socal_photos() -> pd.DataFrame:
    """The photos that have a model-labelled `grade`, or are model-labelled as `ungradable`."""
    photos = pd.read_csv(DATA / "socal/manifest.csv").rename(
        columns={"file": "picture", "id": "parcel"}
    )
    photos["ungradable"] = photos["parcel"].isin(pd.read_csv(DATA / "socal/ungradable.csv")["id"])
    photos["untouched"] = photos["parcel"].astype("str").map(hash_of) % 2 == 1
    photos["label"] = pd.Index(list("ABC")).get_indexer(photos["grade"])
    return photos[photos["grade"].notna() | photos["ungradable"]].reset_index(drop=True)


def socal_photo(name: str) -> bytes:
    return (DATA / "socal/photos" / name).read_bytes()
