"""Log price as a sum: a curve for each number and for time, and premiums for levels and places."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from parcelsight.parallel import slices
from valuation.core.price.inputs.choices import DOWN, FREE
from valuation.core.price.inputs.examples import Examples
from valuation.core.price.inputs.schema import DERIVED, PLACE, WEAR, YEAR, Schema
from valuation.core.price.regression.kinds import Kinds
from valuation.core.price.regression.shrinkage import Shrinkage, inverse, solve_with_signs
from valuation.core.price.regression.terms import (
    CLASS_PREMIUM,
    PREMIUM,
    Premiums,
    Spline,
    Surface,
)

BATCH = 10_000
MAX_SALES = 120_000
REWEIGHTINGS = 3
# With few sales, rounds are quick, and the priors take more of them to give way.
FEW_SALES, REWEIGHTINGS_OF_FEW = 300, 6
# How much a sale may count towards its own estimate, on average. It binds in small offices.
MAX_LEVERAGE = 0.18
# But the smallest office still needs this many degrees of freedom.
MIN_FREEDOM = 10
MAX_SLOPES_BY_KIND = 10
# A kind's scatter is taken to be the usual one, as if so many of its sales had shown that.
SCATTER_PRIOR_SALES = 5
# In median errors. A sale further off than this counts less and less.
OUTLYING = 3.0
DEVIATIONS_PER_MEDIAN = 1.5
# With fewer sales, one more would tilt the trend of a kind, and move all its values.
MIN_FOR_OWN_TREND = 100
MAX_TIME_KNOTS = 40
# In units of a sale's noise: how much a standard deviation of living area is expected to add, a
# year of market time, and how much that yearly rate changes in a year.
AREA_SLOPE, MARKET_SLOPE, MARKET_BEND = 2.0, 0.5, 1.5


class Effects(NamedTuple):
    """The parts of a log price. They add up to it."""

    time: np.ndarray
    wear: np.ndarray
    lot: np.ndarray
    # All other attributes, of the building above all.
    building: np.ndarray
    # The constant, the class, the neighbourhood and the place.
    setting: np.ndarray


@dataclass
class Additive:
    kinds: Kinds
    time: Spline
    splines: list[Spline]
    premiums: list[Premiums]
    surface: Surface
    # Wear's effect at any age, and then what it adds for older buildings.
    wear: list[Spline]
    lot_column: int | None
    built_column: int | None
    setting_columns: list[int]
    constant: float
    # The median error in each kind.
    scatter: np.ndarray
    # How much a sale counts towards its own estimate, on average.
    leverage: float = 0

    @classmethod
    def fit(cls, examples: Examples) -> tuple["Additive", np.ndarray]:
        """The model, and each sale's residual from a fit without that sale."""
        chosen = examples.sample(MAX_SALES)
        model = _unfitted(examples.schema, examples.matrix[chosen])
        residuals = np.empty(len(examples.matrix))
        residuals[chosen] = model._learn(examples.matrix[chosen], examples.log_prices[chosen])
        others = np.setdiff1d(np.arange(len(residuals)), chosen)
        for rows in slices(len(others), BATCH):
            estimates = sum(model.effects(examples.matrix[others[rows]]))
            residuals[others[rows]] = examples.log_prices[others[rows]] - estimates
        return model, residuals

    def effects(self, matrix: np.ndarray) -> Effects:
        kinds = self.kinds.of(matrix)
        lot, building = np.zeros((2, len(matrix)))
        setting = self.constant + self.surface.effect(matrix, kinds)
        parts = {self.lot_column: lot} | dict.fromkeys(self.setting_columns, setting)
        terms: list[Spline | Premiums] = [*self.splines, *self.premiums]
        for term in terms:
            parts.get(term.column, building)[:] += term.effect(matrix, kinds)
        time = self.time.effect(matrix, kinds)
        return Effects(time, self.wear_effect(matrix), lot, building, setting)

    def wear_effect(self, matrix: np.ndarray) -> np.ndarray:
        kinds = self.kinds.of(matrix)
        pairs = zip(self.wear, self._wear_factors(matrix), strict=False)
        return sum((each.effect(matrix, kinds) * by for each, by in pairs), np.zeros(len(matrix)))

    def spline(self, column: int | None) -> Spline | None:
        return next((spline for spline in self.splines if spline.column == column), None)

    def _wear_factors(self, matrix: np.ndarray) -> list[np.ndarray]:
        built = self.spline(self.built_column)
        aged = [np.clip(1 - built.standard(matrix), 0, 3) / 2] if built else []
        return [np.ones(len(matrix)), *aged]

    def _terms(self) -> list[Spline | Premiums | Surface]:
        return [*self.wear, self.time, *self.splines, *self.premiums, self.surface]

    def _columns(self, matrix: np.ndarray) -> np.ndarray:
        kinds = self.kinds.of(matrix)
        blocks = [term.columns(matrix, kinds) for term in self._terms()]
        for block, factors in zip(
            blocks[: len(self.wear)], self._wear_factors(matrix), strict=False
        ):
            block *= factors[:, None]
        return np.hstack([np.ones((len(matrix), 1)), *blocks], dtype="float32")

    def _learn(self, matrix: np.ndarray, log_prices: np.ndarray) -> np.ndarray:
        """Sets the weights, trusting odd sales and scattered kinds less with each round."""
        terms, kinds, batches = self._terms(), self.kinds.of(matrix), slices(len(matrix), BATCH)
        signs = np.concatenate([[0], *(term.signs for term in terms)])
        ends = np.cumsum([1, *(len(term.signs) for term in terms)])
        spans = list(map(slice, ends[:-1], ends[1:]))
        shrinkage = Shrinkage(
            [
                (span, each)
                for span, term in zip(spans, terms, strict=True)
                for each in term.priors()
            ]
        )
        columns = np.empty((len(matrix), len(signs)), "float32")
        for rows in batches:
            columns[rows] = self._columns(matrix[rows])
        level = np.median(log_prices)
        response, trust = log_prices - level, np.ones(len(matrix))
        noise = 0.0
        rounds = REWEIGHTINGS if len(matrix) > FEW_SALES else REWEIGHTINGS_OF_FEW
        for number in range(rounds):
            root = np.sqrt(trust)
            gram, moments = np.zeros((len(signs), len(signs))), np.zeros(len(signs))
            for rows in batches:
                weighted = columns[rows] * root[rows, None]
                gram += weighted.T @ weighted
                moments += (root[rows] * response[rows]) @ weighted
            if noise:
                shrinkage.learn(gram, moments, noise)
            if number == rounds - 1:
                shrinkage.limit(gram, max(MAX_LEVERAGE * len(matrix), MIN_FREEDOM))
            precision = shrinkage.precision(gram)
            weights = solve_with_signs(precision, moments, signs)
            residuals = response - columns @ weights.astype("float32")
            trust, noise = self._weigh(residuals, kinds, response - residuals)
        self.constant = float(level + weights[0])
        for term, span in zip(terms, spans, strict=True):
            term.weights = weights[span]
        active = (signs == 0) | (weights != 0)
        covariance = inverse(precision[np.ix_(active, active)]).astype("float32")
        leverage = np.empty(len(matrix))
        for rows in batches:
            used = columns[rows][:, active]
            leverage[rows] = ((used @ covariance) * used).sum(axis=1) * root[rows] ** 2
        self.leverage = float(leverage.mean())
        unseen = residuals / (1 - leverage.clip(0, 0.9))
        self._weigh(unseen, kinds, response - residuals)
        return unseen

    def _weigh(
        self, residuals: np.ndarray, kinds: np.ndarray, estimates: np.ndarray
    ) -> tuple[np.ndarray, float]:
        """Sets each kind's scatter, and returns each sale's weight and the usual noise."""
        sizes = np.abs(residuals)
        usual = float(np.median(sizes)) + 1e-4
        counts = np.bincount(kinds, minlength=self.kinds.count)
        # A mean of capped errors, which unlike a median moves little with one more sale.
        capped = np.minimum(sizes, 8 * usual) + 1e-4
        relative = np.bincount(kinds, capped / capped.mean(), self.kinds.count)
        self.scatter = usual * (relative + SCATTER_PRIOR_SALES) / (counts + SCATTER_PRIOR_SALES)
        own = self.scatter[kinds]
        # Within a kind, cheap parcels tend to scatter more than dear ones.
        dearer = estimates - (np.bincount(kinds, estimates, len(counts)) / counts.clip(1))[kinds]
        beyond = capped / own / np.mean(capped / own) - 1
        by_price = np.exp((dearer @ beyond / (dearer @ dearer + 1) * dearer).clip(-1, 1))
        oddness = sizes / (OUTLYING * own * by_price)
        return (usual / own) ** 2 / by_price / (1 + oddness**2), DEVIATIONS_PER_MEDIAN * usual


def _unfitted(schema: Schema, matrix: np.ndarray) -> Additive:
    kinds, columns = Kinds.fit(schema, matrix), schema.columns
    by_kind = kinds.count if len(kinds.codes) > 1 else 0
    sales = np.bincount(kinds.of(matrix), minlength=kinds.count)[:-1]
    trending = int((sales >= MIN_FOR_OWN_TREND).sum())
    numbers = [*schema.numbers, *schema.ranked]
    splines = [
        Spline.fit(
            columns[name],
            matrix,
            schema.directions.get(name, FREE),
            by_kind if place < MAX_SLOPES_BY_KIND and name not in DERIVED else 0,
            schema.ranked.get(name),
        )
        for place, name in enumerate(numbers)
    ]
    for spline in splines:
        if spline.column == columns.get("living_area"):
            spline.slope = AREA_SLOPE
    # A slope across the map, for where sales are too few for the surface.
    splines += [Spline.fit(column, matrix, FREE, 0) for column in PLACE if schema.origin]
    premiums = [
        Premiums(
            columns[name],
            schema.ranked.get(name, 0),
            len(levels),
            CLASS_PREMIUM if name == "property_class" else PREMIUM,
        )
        for name, levels in schema.categories.items()
    ]
    # A building without a grade is in the usual condition.
    wear = replace(Spline.fit(WEAR, matrix, DOWN, 0), has_blanks=False)
    # Where age has a direction, it must not also act through wear.
    ages = "year_built" in columns and "year_built" not in schema.directions
    return Additive(
        kinds,
        _market_time(schema, matrix, trending if trending > 1 else 0),
        splines,
        premiums,
        Surface.fit(matrix),
        [replace(wear) for _ in range(schema.has_wear * (1 + ages))],
        lot_column=columns.get("lot_area"),
        built_column=columns.get("year_built"),
        setting_columns=[
            *PLACE,
            *(columns[n] for n in ("neighborhood", "property_class") if n in columns),
        ],
        constant=0,
        scatter=np.ones(kinds.count),
    )


def _market_time(schema: Schema, matrix: np.ndarray, kinds: int) -> Spline:
    """Knots follow the calendar, so that they stay where they are as months are added."""
    first, last = schema.years or (0, 0)
    step = 1 / 12
    while (last - first) / step > MAX_TIME_KNOTS:
        step *= 2
    inner = np.arange(first // step + 1, last / step) * step - last
    knots = np.array([first - last - 1e-3, *inner, 1e-3])
    centre = float(matrix[:, YEAR].mean())
    return Spline(
        YEAR,
        FREE,
        None,
        centre,
        1,
        knots - centre,
        False,
        kinds,
        slope=MARKET_SLOPE,
        bend=MARKET_BEND,
    )
