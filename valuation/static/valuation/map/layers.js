// The ways to colour the map. Each has a legend, and MapLibre expressions for a colour and a label.

import { setup } from "./dom.js";
import * as format from "./format.js";

const token = (name) => getComputedStyle(document.documentElement).getPropertyValue(name).trim();
export const NO_FIGURE = "#d3d8de";
export const CONDITIONS = {
  A: { colour: token("--grade-a"), name: "A, good" },
  B: { colour: token("--grade-b"), name: "B, normal" },
  C: { colour: token("--grade-c"), name: "C, needs repair" },
};
// Viridis, and those of ColorBrewer's schemes that it rates safe for colour blindness.
const VIRIDIS = ["#fde725", "#86d549", "#2fb47c", "#25858e", "#38598c", "#482475"];
const YELLOW_TO_BLUE = ["#ffffcc", "#c7e9b4", "#7fcdbb", "#41b6c4", "#2c7fb8", "#253494"];
const YELLOW_TO_BROWN = ["#fff7bc", "#fee391", "#fec44f", "#fe9929", "#d95f0e", "#8c2d04"];
const YELLOW_TO_GREEN = ["#ffffcc", "#d9f0a3", "#addd8e", "#78c679", "#31a354", "#006837"];
const PINK_TO_PURPLE = ["#feebe2", "#fcc5c0", "#fa9fb5", "#f768a1", "#c51b8a", "#7a0177"];
const BLUE_TO_RED = ["#4575b4", "#91bfdb", "#e0f3f8", "#ffffbf", "#fee090", "#fc8d59", "#d73027"];

const decimals = (value, most, least = 0) => ["number-format", value, { locale: "en-US", "min-fraction-digits": least, "max-fraction-digits": most }];
const LABELS = {
  money: (amount) => [
    "concat",
    setup.currency,
    ["step", amount, ["to-string", ["round", amount]], 1e4, ["concat", ["round", ["/", amount, 1e3]], "k"], 999500, ["concat", decimals(["/", amount, 1e6], 2), "M"]],
  ],
  percent: (share) => ["concat", ["round", ["*", share, 100]], "%"],
  change: (share) => ["concat", ["case", [">=", share, 0.005], "+", ""], LABELS.percent(share)],
  reach: (share) => ["concat", "±", LABELS.percent(share)],
  ratio: (value) => decimals(value, 2, 2),
};
const usual = setup.usual_change ? ` The middle class holds the usual change, ${format.percentChange(setup.usual_change)}.` : "";

// Every unit of a stack takes the colour of the stack's median.
const figure = (field) => ["coalesce", ["get", `stack_${field}`], ["get", field]];
const hasFigure = (field) => ["any", ["has", `stack_${field}`], ["has", field]];

export const LAYERS = {
  condition: conditions(),
  price: classes("price", VIRIDIS, format.money, LABELS.money, "Market value as the parcel stands."),
  land_price: classes("land_price", YELLOW_TO_GREEN, format.money, LABELS.money, "The land's part of the price."),
  price_per_area: classes("price_per_area", YELLOW_TO_BLUE, format.money, LABELS.money, "Price for each unit of living area."),
  discount: classes("discount", YELLOW_TO_BROWN, format.percent, LABELS.percent, "The building's as-new value lost to age and condition."),
  change: classes("change", BLUE_TO_RED, format.percentChange, LABELS.change, `The price against the roll's value.${usual}`),
  sale_ratio: classes("sale_ratio", BLUE_TO_RED, format.ratio, LABELS.ratio, "The price over the last sale, adjusted for time. Above 1 is overvalued.", "No sale"),
  uncertainty: classes("uncertainty", PINK_TO_PURPLE, format.plusOrMinus, LABELS.reach, "How far the 90% interval reaches from the price."),
};

function conditions() {
  const { A, B, C } = CONDITIONS;
  const byScore = ["interpolate", ["linear"], ["get", "condition_score"], 0, A.colour, 0.5, B.colour, 1, C.colour];
  const byLetter = ["match", figure("condition"), "A", A.colour, "B", B.colour, C.colour];
  return {
    field: "condition_score",
    about: "From an analyst, a picture or the roll.",
    colour: ["case", hasFigure("condition"), byLetter, ["has", "condition_score"], byScore, NO_FIGURE],
    label: ["get", "condition"],
    legend: [...[A, B, C].map(({ colour, name }) => [colour, name]), [NO_FIGURE, "No grade"]],
    describe: ({ stack_condition: middle, condition, condition_score: score }) =>
      CONDITIONS[middle ?? condition]?.name ?? (score === undefined ? "No grade" : `About ${"ABC"[Math.round(2 * score)]}`),
  };
}

function classes(field, ramp, show, label, about, missing = "No figure") {
  const breaks = setup.breaks[field] ?? [];
  const step = (ramp.length - 1) / Math.max(breaks.length, 1);
  const colours = [0, ...breaks].map((_, place) => ramp[Math.round(place * step)]);
  const stops = breaks.flatMap((value, place) => [value, colours[place + 1]]);
  const name = (place) => {
    if (!breaks.length) return [...new Set((setup.spans[field] ?? []).map(show))].join(" to ");
    if (place === 0) return `Under ${show(breaks[0])}`;
    if (place === breaks.length) return `${show(breaks.at(-1))} and over`;
    return `${show(breaks[place - 1])} to ${show(breaks[place])}`;
  };
  const known = stops.length ? ["step", figure(field), colours[0], ...stops] : colours[0];
  return {
    field,
    about,
    colour: ["case", hasFigure(field), known, NO_FIGURE],
    label: label(["get", field]),
    legend: [...colours.map((colour, place) => [colour, name(place)]).reverse(), [NO_FIGURE, missing]],
    describe: (properties) => show(properties[`stack_${field}`] ?? properties[field]) ?? missing,
  };
}
