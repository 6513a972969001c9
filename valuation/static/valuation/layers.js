// The three ways to colour the map: a MapLibre expression and a legend for each.

export const NO_FIGURE = "#c9ced4";
export const CONDITIONS = {
  A: { colour: "#2c7bb6", name: "A, good" },
  B: { colour: "#f2d16b", name: "B, normal" },
  C: { colour: "#c2401f", name: "C, needs repair" },
};
// Viridis and ColorBrewer's YlOrBr, which both read well with colour blindness.
const PRICE_COLOURS = ["#fde725", "#7ad151", "#22a884", "#2a788e", "#414487", "#440154"];
const DISCOUNT_COLOURS = ["#fff7bc", "#fee391", "#fec44f", "#fe9929", "#d95f0e", "#8c2d04"];

export function formats(currency) {
  const whole = new Intl.NumberFormat("en-US");
  const money = (amount) => `${amount < 0 ? "−" : ""}${currency}${whole.format(Math.abs(amount))}`;
  return {
    money,
    change: (amount) => `${amount > 0 ? "+" : ""}${money(amount)}`,
    percent: (share) => `${+(100 * share).toFixed(1)}%`,
    count: whole.format,
  };
}

export function colourings(breaks, format) {
  const { A, B, C } = CONDITIONS;
  const byScore = ["interpolate", ["linear"], ["get", "condition_score"], 0, A.colour, 0.5, B.colour, 1, C.colour];
  const byLetter = ["match", ["get", "condition"], "A", A.colour, "B", B.colour, C.colour];
  return {
    condition: {
      colour: ["case", ["has", "condition"], byLetter, ["has", "condition_score"], byScore, NO_FIGURE],
      legend: [A, B, C].map(({ colour, name }) => [colour, name]),
    },
    price: classes("price", breaks.price, PRICE_COLOURS, format.money),
    discount: classes("discount", breaks.discount, DISCOUNT_COLOURS, format.percent),
  };
}

function classes(field, breaks, ramp, show) {
  const step = (ramp.length - 1) / Math.max(breaks.length, 1);
  const colours = [0, ...breaks].map((_, place) => ramp[Math.round(place * step)]);
  const stops = breaks.flatMap((value, place) => [value, colours[place + 1]]);
  const name = (place) => {
    if (!breaks.length) return `Any ${field}`;
    if (place === 0) return `Under ${show(breaks[0])}`;
    if (place === breaks.length) return `${show(breaks.at(-1))} and over`;
    return `${show(breaks[place - 1])} to ${show(breaks[place])}`;
  };
  const known = stops.length ? ["step", ["get", field], colours[0], ...stops] : colours[0];
  return {
    colour: ["case", ["has", field], known, NO_FIGURE],
    legend: colours.map((colour, place) => [colour, name(place)]),
  };
}
