// The side panel: one parcel's figures, pictures, drivers and comparable sales.

import { element, getJson, swatch } from "./dom.js";
import { CONDITIONS } from "./layers.js";

const SHOWN_DRIVERS = 6;
const SOURCES = { photo: "From its photo.", aerial: "From the air.", roll: "From the roll.", override: "Set by an analyst." };
const BASES = { cost: "the roll's cost figures", market: "sales" };

export class Panel {
  // `onShow` gets the parcel on display, or null when the panel closes.
  constructor(node, api, format, onShow) {
    Object.assign(this, { node, api, format, onShow, latest: 0 });
  }

  close() {
    this.latest += 1;
    this.node.hidden = true;
    this.onShow(null);
  }

  say(title, text) {
    this.latest += 1;
    this.fill(element("h2", {}, title), element("p", { className: "quiet" }, text));
  }

  // `others` are the parcels to offer beside it: the units of a stack, or search results.
  async show(id, others = []) {
    const request = ++this.latest;
    const url = `${this.api}parcels/${encodeURIComponent(id)}/`;
    try {
      const parcel = await getJson(url);
      if (request !== this.latest) return;
      this.fill(
        element("h2", {}, parcel.address || `Parcel ${parcel.id}`),
        parcel.address && element("p", { className: "quiet" }, `Parcel ${parcel.id}`),
        others.length > 1 && this.choices(id, others),
        this.figures(parcel),
        pictures(parcel),
      );
      this.onShow(parcel);
      if (parcel.model_price === null) return;
      const [drivers, { comparables }] = await Promise.all([getJson(`${url}drivers/`), getJson(`${url}comparables/`)]);
      if (request === this.latest) this.node.append(this.drivers(drivers), this.comparables(comparables));
    } catch (error) {
      if (request === this.latest) this.say(`Parcel ${id}`, error.message);
    }
  }

  fill(...parts) {
    const close = element("button", { className: "close", ariaLabel: "Close", onclick: () => this.close() }, "×");
    this.node.replaceChildren(close, ...parts.filter(Boolean));
    this.node.hidden = false;
  }

  choices(shown, others) {
    const button = ({ id, address }) =>
      element("button", { ariaPressed: String(id === shown), onclick: () => this.show(id, others) }, address || id);
    return element("div", { className: "choices", role: "group", ariaLabel: `${others.length} parcels` }, ...others.map(button));
  }

  figures(parcel) {
    const { money, percent } = this.format;
    const condition = CONDITIONS[parcel.condition];
    const grades = [
      SOURCES[parcel.condition_source],
      parcel.awaits_rerun && "The price and discount follow in the next run.",
      parcel.recorded_condition && parcel.condition_source !== "roll" && `The roll says ${parcel.recorded_condition}.`,
      parcel.predicted_condition && `The model reads ${parcel.predicted_condition}.`,
      parcel.condition_cost > 0 && `In condition A it would gain ${money(parcel.condition_cost)}.`,
    ];
    const interval =
      parcel.price_source === "override"
        ? `Set by an analyst.${parcel.model_price === null ? "" : ` The model says ${money(parcel.model_price)}.`}`
        : `90% interval: ${money(parcel.price_low)} to ${money(parcel.price_high)}`;
    const discount = `Of the building's as-new value, lost to age and condition. Fitted on ${BASES[parcel.discount_basis]}, and already in the price.`;
    const row = (field, name, figure, note) =>
      element(
        "div",
        {},
        element("dt", {}, name),
        element("dd", { className: "figure", id: `parcel-${field}` }, ...(parcel[field] === null ? ["None"] : figure)),
        element("dd", {}, parcel[field] === null ? parcel[`${field}_reason`] : note),
      );
    return element(
      "dl",
      { className: "figures" },
      row("condition", "Condition", condition && [swatch(condition.colour), ` ${condition.name}`], grades.filter(Boolean).join(" ")),
      row("price", "Price", [money(parcel.price)], interval),
      row("discount", "Discount", [percent(parcel.discount)], discount),
      parcel.override_reason && element("div", {}, element("dt", {}, "Override"), element("dd", {}, parcel.override_reason)),
    );
  }

  drivers({ typical_price, drivers }) {
    const { money, change, count } = this.format;
    const rest = drivers.slice(SHOWN_DRIVERS).reduce((sum, { amount }) => sum + amount, 0);
    const shown = (name, value) => (typeof value === "number" && !/year|yr/i.test(name) ? count(value) : value);
    const label = ({ name, value }) => `${name[0].toUpperCase()}${name.slice(1)}${value === null ? "" : `: ${shown(name, value)}`}`;
    return table("What makes up the price", null, [
      ["A typical parcel", money(typical_price)],
      ...drivers.slice(0, SHOWN_DRIVERS).map((driver) => [label(driver), change(driver.amount)]),
      ...(rest ? [["Everything else", change(rest)]] : []),
    ]);
  }

  comparables(sales) {
    const { money } = this.format;
    const link = (id) => element("button", { onclick: () => this.show(id) }, id);
    const rows = sales.map((sale) => [link(sale.id), sale.sale_date ?? "", money(sale.sale_price), money(sale.adjusted_price)]);
    return table("Comparable sales", ["Parcel", "Sold", "Price", "Adjusted"], rows);
  }
}

function pictures(parcel) {
  if (!parcel.pictures.length) return element("p", { className: "quiet" }, "There are no pictures of this parcel.");
  const figure = ({ kind, url, taken }) => {
    const caption = `${kind === "photo" ? "Photo" : "Aerial"}, ${taken ?? "undated"}`;
    const link = element("a", { href: url, target: "_blank" }, element("img", { src: url, alt: caption }));
    return element("figure", {}, link, element("figcaption", {}, caption));
  };
  return element("div", { className: "pictures" }, ...parcel.pictures.map(figure));
}

function table(title, header, rows) {
  const line = (tag, cells) => element("tr", {}, ...cells.map((cell) => element(tag, {}, cell)));
  const body = element("table", {}, header && line("th", header), ...rows.map((cells) => line("td", cells)));
  return element("section", {}, element("h3", {}, title), body);
}
