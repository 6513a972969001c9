"""Lebanon beside its own roll, the discount on its houses, and a ratio study of Cook County."""

from benchmarks.datasets import LEBANON_OPTIONS, read
from benchmarks.harness import DATA, Installation, installation, show

FIGURES = ("n", "median_ratio", "cod", "prd", "prb")


def beside_the_roll(installed: Installation) -> None:
    where = "--jurisdiction=lebanon"
    installed.run("import_data", DATA / "lebanon/LebParcels.shp", where)
    installed.run("import_data", DATA / "lebanon/nhdra.csv", where, *LEBANON_OPTIONS)
    installed.run("revalue", where)
    rows = []
    for since, options in (("six years", ()), ("2024-04-01", ("--since=2024-04-01",))):
        study = installed.run("ratio_study", where, *options)
        rows += [
            {
                "sales since": since,
                "values": name,
                **{key: side[key] for key in FIGURES},
                "trimmed cod": side["trimmed"]["cod"],
            }
            for name, side in (("ours", study), ("roll", study["roll"]))
        ]
    show("Lebanon, all classes, time-adjusted", rows)


def discount_of_houses(installed: Installation) -> None:
    roll, where = read("lebanon/nhdra.csv", header=1), "--jurisdiction=houses"
    houses = installed.save(roll[roll["rem use code"] == "1010"], "houses.csv")
    installed.run("import_data", houses, where, *LEBANON_OPTIONS)
    trained = installed.run("train_discount", where)
    linear = trained["published_regression"]["recorded"]["adjusted_r2"]
    show(
        "Lebanon's houses: percent good, held out",
        [trained["held_out"] | {"published form, in sample": linear}],
    )


def cook_county(installed: Installation) -> None:
    with installed.timed() as cost:
        study = installed.run(
            "ratio_study", DATA / "cook/sales_and_assessments.csv.gz", "--by=SALE_YEAR"
        )
    show(
        "Cook County by year",
        [{"sales": study["n"], "years": len(study["by"]["SALE_YEAR"]), "seconds": cost.seconds}],
    )


if __name__ == "__main__":
    with installation() as installed:
        for benchmark in (beside_the_roll, discount_of_houses, cook_county):
            benchmark(installed)
