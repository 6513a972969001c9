"""What pictures add to the price, in five folds by parcel, and the published models compared."""

from benchmarks.datasets import king_county
from benchmarks.harness import DATA, Installation, installation, show

THIN = ["id", "date", "price", "bedrooms", "bathrooms", "sqft_living", "sqft_lot", "yr_built"]
CHIPS = DATA / "king_county/chips"


def gain(
    installed: Installation, slug: str, sales: object, *add_pictures: tuple[object, ...]
) -> dict[str, object]:
    where = f"--jurisdiction={slug}"
    installed.run("import_data", sales, where)
    without = installed.run("train_price", where)["held_out"]
    for command in add_pictures:
        installed.run(*command, where)
    trained = installed.run("train_price", where)
    return {
        "data": slug,
        "sales": without["sales"],
        "COD without": without["cod"],
        "COD with": trained["held_out"]["cod"],
        "gain %": 100 * (1 - trained["held_out"]["cod"] / without["cod"]),
        "used": ", ".join(
            kind for kind, evidence in trained["pictures"].items() if evidence["used"]
        )
        or "none",
    }


if __name__ == "__main__":
    rows = king_county().rows
    rows = rows[rows["id"].isin([chip.stem for chip in CHIPS.iterdir()])]
    photos = ("import_photos", DATA / "socal/photos", "--manifest", DATA / "socal/manifest.csv")
    with installation() as installed:
        gains = [
            gain(
                installed,
                "king-county-thin",
                installed.save(rows[THIN], "thin.csv"),
                ("import_tiles", CHIPS),
            ),
            gain(
                installed,
                "king-county-full",
                installed.save(rows, "full.csv"),
                ("import_tiles", CHIPS),
            ),
            gain(installed, "socal", DATA / "socal/listings.csv", photos, ("train_condition",)),
        ]
        show("What pictures add", gains)
        compared = installed.run(
            "train_price",
            "--compare",
            "--jurisdiction=king-county-full",
        )
        show(f"All models on one split: {compared['sales']}", compared["models"])
