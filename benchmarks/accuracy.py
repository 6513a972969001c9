"""Price accuracy beside tuned LightGBM, on test rows that are never imported."""

import lightgbm
import numpy as np
import pandas as pd

from benchmarks.datasets import Sales, ames, king_county, lucas
from benchmarks.harness import Installation, installation, show
from valuation.core.ratio_study.statistics import statistics

TUNED_LIGHTGBM = {
    "learning_rate": 0.03,
    "num_leaves": 31,
    "feature_fraction": 0.5,
    "bagging_fraction": 0.8,
    "bagging_freq": 1,
    "min_data_in_leaf": 10,
    "verbose": -1,
}


def ours(installed: Installation, sales: Sales, test: pd.Series, slug: str) -> pd.DataFrame:
    where, out = f"--jurisdiction={slug}", installed.folder / "predicted.csv"
    installed.run(
        "import_data", installed.save(sales.rows[~test], "train.csv"), where, *sales.options
    )
    installed.run("train_price", where)
    unpriced = sales.rows[test].drop(
        columns=[name for name in sales.rows if name.lower().endswith("price")]
    )
    installed.run("predict_price", installed.save(unpriced, "test.csv"), out, where)
    return pd.read_csv(out).set_axis(unpriced.index)


def tuned_lightgbm(
    attributes: pd.DataFrame, dates: pd.Series, prices: pd.Series, test: pd.Series
) -> np.ndarray:
    """`attributes` are text, with "" for a blank."""

    def typed(column: pd.Series) -> pd.Series:
        numbers = pd.to_numeric(column, errors="coerce")
        return numbers if numbers.count() == (column != "").sum() else column.astype("category")

    columns = attributes.apply(typed).assign(day=dates.astype("int64"))
    columns.columns = range(columns.shape[1])
    model = lightgbm.train(
        TUNED_LIGHTGBM, lightgbm.Dataset(columns[~test], np.log(prices[~test])), 1500
    )
    return np.exp(model.predict(columns[test]))


def compare(installed: Installation, sales: Sales, split: str) -> dict[str, object]:
    test = sales.is_test(split)
    valued, prices = ours(installed, sales, test, f"{sales.name}-{split}"), sales.prices[test]
    priced = valued["price"].notna().to_numpy()
    own = statistics(valued["price"].to_numpy()[priced], prices.to_numpy()[priced])
    baseline = tuned_lightgbm(
        sales.rows.drop(columns=sales.not_attributes), sales.dates, sales.prices, test
    )
    theirs = statistics(baseline[priced], prices.to_numpy()[priced])
    covered = prices.between(valued["price_low"], valued["price_high"])
    fifths = covered.groupby(pd.qcut(prices, 5)).mean()
    return {
        "data": sales.name,
        "test rows": len(prices),
        "declined": (~priced).sum(),
        "COD": own["cod"],
        "LightGBM": theirs["cod"],
        "gain %": 100 * (1 - own["cod"] / theirs["cod"]),
        "median": own["median_ratio"],
        "PRB": own["prb"],
        "PRD": own["prd"],
        "LightGBM PRD": theirs["prd"],
        "coverage": covered.mean(),
        "cheapest": fifths.iloc[0],
        "dearest": fifths.iloc[-1],
    }


if __name__ == "__main__":
    with installation() as installed:
        for split, title in (
            ("hash", "A fifth of the parcels held out"),
            ("later", "The latest fifth held out"),
        ):
            show(title, [compare(installed, load(), split) for load in (king_county, ames, lucas)])
