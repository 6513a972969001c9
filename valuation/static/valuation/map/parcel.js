// What the panel says of one parcel.

import { element, facts, section, setup, styled, text } from "./dom.js";
import * as format from "./format.js";
import { CONDITIONS } from "./layers.js";

const SHOWN_DRIVERS = 5;
const SOURCES = { photo: "From its photo.", aerial: "From the air.", roll: "From the roll.", override: "Set by an analyst." };
const METHODS = { market: "Market", cost: "Cost", trend: "Trend of the roll" };
const { money, percent } = format;
const sentences = (...parts) => parts.filter(Boolean).join(" ");
const grade = (letter) => letter && text("span", `grade grade-${letter}`, letter);

export function subtitle(parcel) {
  const parts = [parcel.address && `Parcel ${parcel.id}`, parcel.property_class && `Class ${parcel.property_class}`];
  return [...parts, parcel.longitude === null && "Not on the map"].filter(Boolean).join(" · ");
}

export function figures(parcel) {
  const figure = (field, name, shown, note) =>
    text(
      "div",
      field,
      text("dt", "", name, parcel[`${field}_source`] === "override" && text("span", "badge warning", "Override")),
      element("dd", { id: `parcel-${field}` }, shown ?? "None"),
      text("dd", "", parcel[field] === null ? parcel[`${field}_reason`] : note),
    );
  const isRegraded = parcel.condition_source === "override";
  const price =
    parcel.price_source === "override"
      ? sentences("Set by an analyst.", parcel.model_price !== null && `The model says ${money(parcel.model_price)}.`)
      : `90% interval: ${money(parcel.price_low)} to ${money(parcel.price_high)}`;
  const condition = sentences(
    SOURCES[parcel.condition_source],
    isRegraded && parcel.model_condition && `It was ${parcel.model_condition}.`,
    !isRegraded && parcel.recorded_condition && parcel.recorded_condition !== parcel.condition && `The roll says ${parcel.recorded_condition}.`,
    parcel.predicted_condition && parcel.predicted_condition !== parcel.condition && `The photo reads ${parcel.predicted_condition}${parcel.predicted_probability === null ? "" : `, ${Math.round(100 * parcel.predicted_probability)}% likely`}.`,
  );
  return text(
    "dl",
    "stats",
    figure("price", "Price", money(parcel.price), price),
    figure("condition", "Condition", CONDITIONS[parcel.condition]?.name, condition),
    figure("discount", "Discount", percent(parcel.discount), "Lost to age and condition. Already in the price."),
  );
}

export function override({ override_reason: reason, awaits_rerun: awaits }) {
  const lines = [reason && text("p", "", text("strong", "", "Reason: "), reason), awaits && text("p", "", "The model's figures follow in the next run.")];
  return (reason || awaits) && text("div", "notice warning small", ...lines);
}

export const unexplained = (error) => text("p", "notice warning small", `Drivers and comparables could not be loaded. ${error.message}`);

export function link(parcel) {
  const path = setup.parcel_page.replace(/ID\/$/, () => `${encodeURIComponent(parcel.id)}/`);
  return element("a", { className: "button primary", href: path + (setup.run ? `?run=${setup.run}` : "") }, "Open the parcel's page");
}

export function details(parcel) {
  return facts([
    ["Method", parcel.price_method && METHODS[parcel.price_method]],
    ["Land", money(parcel.land_price)],
    ["Building", money(parcel.building_price)],
    ["On the roll", money(parcel.roll_value)],
    ["Change from the roll", format.percentChange(parcel.change)],
    ["Last sale, adjusted", money(parcel.adjusted_sale_price)],
    ["Sale ratio", format.ratio(parcel.sale_ratio)],
    ["Gain in condition A", parcel.condition_cost > 0 && money(parcel.condition_cost)],
    ["Living area", format.count(parcel.living_area)],
    ["Price per area", money(parcel.price_per_area)],
    ["Lot area", format.number(parcel.lot_area)],
    ["Built", parcel.year_built],
    ["Neighborhood", parcel.neighborhood],
  ]);
}

export function pictures(parcel) {
  const figure = ({ kind, url, taken }) => {
    const caption = `${kind === "photo" ? "Photo" : "Aerial"}, ${taken ?? "undated"}`;
    const image = element("img", { src: url, alt: `${caption}, at full size`, loading: "lazy" });
    return text("figure", "", element("a", { href: url, target: "_blank" }, image), text("figcaption", "quiet small", caption));
  };
  return parcel.pictures.length > 0 && text("div", "pictures", ...parcel.pictures.map(figure));
}

export function units(shownId, parcels, onPick) {
  const row = (unit) => {
    const name = text("span", "", unit.address ? `${unit.address} ` : "", text("span", unit.address ? "quiet" : "", unit.id));
    const button = element("button", { ariaPressed: String(unit.id === shownId) }, name, grade(unit.condition), text("span", "amount", money(unit.price) ?? "No price"));
    button.addEventListener("click", () => onPick(unit.id));
    return button;
  };
  return section(`${format.count(parcels.length)} units here`, text("div", "choices units", ...parcels.map(row)));
}

export function drivers({ start, typical_price: typical, price, drivers: all }) {
  const rest = all.slice(SHOWN_DRIVERS).reduce((sum, { amount }) => sum + amount, 0);
  const shown = (name, value) => (typeof value === "number" && !/year|yr/i.test(name) ? format.number(value) : value);
  const label = ({ name, value, unit }) => `${name[0].toUpperCase()}${name.slice(1)}${value === null ? "" : `: ${shown(name, value)}${unit ? ` ${unit}` : ""}`}`;
  const rows = [...all.slice(0, SHOWN_DRIVERS).map((each) => [label(each), each.amount]), ...(rest ? [["Everything else", rest]] : [])];
  const largest = Math.max(...rows.map(([, amount]) => Math.abs(amount)));
  const bar = (amount) => styled(text("span", amount < 0 ? "loss" : "gain"), { width: `${(50 * Math.abs(amount)) / largest}%` });
  const line = (name, middle, amount) => text("div", middle ? "" : "total", text("span", "", name), text("span", "bar", middle), text("span", "amount", amount));
  const lines = rows.map(([name, amount]) => line(name, bar(amount), format.moneyChange(amount)));
  return section("What makes up the price", text("div", "drivers", line(start, null, money(typical)), ...lines, line("The model's price", null, money(price))));
}

export function comparables(sales, indicated, onPick) {
  const row = (sale, place) => {
    const sold = text("span", "quiet", `${money(sale.sale_price)}${sale.sale_date ? ` on ${sale.sale_date}` : ""}`);
    const button = text("button", "", text("span", "pin", place + 1), text("span", "two-lines", text("span", "", sale.address || sale.id), sold), text("span", "amount", money(sale.adjusted_price)));
    button.addEventListener("click", () => onPick(sale));
    return button;
  };
  return section("Comparable sales, adjusted to this parcel", text("div", "choices", ...sales.map(row)), text("p", "quiet small", `They indicate ${money(indicated)}.`));
}
