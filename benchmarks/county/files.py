"""Writes the county's files: `python -m benchmarks.county.files PARCELS FOLDER`."""

import sys
from dataclasses import dataclass
from pathlib import Path

import geopandas

from benchmarks.county.accounts import county_roll, county_sales, generate_county
from benchmarks.county.outlines import county_outlines
from operations.core.town.layout import CRS

SEED = 8
CHANGED_PARCELS = 1000


@dataclass(frozen=True)
class CountyFiles:
    roll: Path
    sales: Path
    corrections: Path
    seen_from_above: Path

    @classmethod
    def within(cls, folder: Path) -> "CountyFiles":
        names = ("roll.gpkg", "sales.csv", "corrections.csv", "seen_from_above.parquet")
        return cls(*(folder / f"generated_{name}" for name in names))


def write_county(count: int, folder: Path) -> None:
    county, files = generate_county(count, SEED), CountyFiles.within(folder)
    roll = county_roll(county, SEED)
    mapped = geopandas.GeoDataFrame(roll, geometry=county_outlines(county, SEED), crs=CRS)
    mapped.to_file(files.roll, use_arrow=True, SPATIAL_INDEX="NO")
    county_sales(county, SEED).to_csv(files.sales, index=False)
    extended = roll[roll["living_area"] > 0].sample(CHANGED_PARCELS, random_state=SEED)
    extended.assign(living_area=extended["living_area"] + 30).to_csv(files.corrections, index=False)
    county[["id", "trees", "pool"]].to_parquet(files.seen_from_above)


if __name__ == "__main__":
    write_county(int(sys.argv[1]), Path(sys.argv[2]))
