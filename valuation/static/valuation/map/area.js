// What the panel says of a drawn area, and its export.

import { apiUrl, getJson, request } from "./api.js";
import { filterParameters } from "./controls.js";
import { element, facts, section, setup, styled, swatch, text } from "./dom.js";
import * as format from "./format.js";
import { CONDITIONS } from "./layers.js";
import { fillPanel } from "./panel.js";

const FORMATS = { csv: "CSV", xlsx: "Excel", gpkg: "GeoPackage", geojson: "GeoJSON" };

export async function showArea(corners, isWanted) {
  const area = await getJson(apiUrl("area/", filterParameters()), { corners });
  if (!isWanted()) return;
  const subtitle = `${format.parcels(area.parcels)}${filterParameters().length ? " within the filters" : ""}. Drag a corner to reshape it.`;
  if (!area.parcels) return fillPanel("Drawn area", subtitle, [text("p", "empty", "No parcel has its centre here.")]);
  const figure = (name, value) => text("div", "", text("dt", "", name), text("dd", "", value ?? "None"));
  const totals = text("dl", "stats", figure("Median price", format.money(area.median_price)), figure("Total price", format.money(area.total_price)));
  const medians = facts([
    ["Price per area", format.money(area.median_price_per_area)],
    ["Discount", format.percent(area.median_discount)],
    ["Change from the roll", format.percentChange(area.median_change)],
    ["Sale ratio", area.median_sale_ratio && `${format.ratio(area.median_sale_ratio)}${area.cod === null ? "" : ` (COD ${area.cod.toFixed(1)})`}`],
    ["Uncertainty", format.plusOrMinus(area.median_uncertainty)],
  ]);
  const counts = facts([["With a price", format.count(area.with_price)], ["With a sale", format.count(area.sales)], ["Overridden", format.count(area.overridden)]]);
  fillPanel(
    "Drawn area",
    subtitle,
    [totals, conditions(area.conditions), area.run && exports(corners), area.run && factor(corners)],
    [medians.children.length > 0 && section("Medians", medians), section("Parcels", counts)],
  );
}

function conditions(counts) {
  const graded = Object.entries(counts).filter(([, amount]) => amount);
  const bar = graded.map(([letter, amount]) => styled(text("span", ""), { flexGrow: amount, background: CONDITIONS[letter].colour }));
  const key = graded.map(([letter, amount]) => text("span", "row", swatch(CONDITIONS[letter].colour), `${letter}: ${format.count(amount)}`));
  return graded.length > 0 && section("Condition", text("div", "shares", ...bar), text("p", "row key", ...key));
}

function factor(corners) {
  const href = `${setup.factor_page}?${new URLSearchParams({ corners: JSON.stringify(corners.map((corner) => corner.map((degrees) => +degrees.toFixed(6)))) })}`;
  return setup.factor_page && element("a", { className: "button small", href }, "Put a factor on this area");
}

function exports(corners) {
  const failure = element("p", { className: "notice error", role: "alert", hidden: true });
  const button = ([extension, name]) => {
    const node = text("button", "button small", name);
    node.addEventListener("click", async () => {
      node.disabled = failure.hidden = true;
      await download(extension, corners).catch((error) => Object.assign(failure, { textContent: error.message, hidden: false }));
      node.disabled = false;
    });
    return node;
  };
  return section("Export these parcels", text("div", "row", ...Object.entries(FORMATS).map(button)), failure);
}

async function download(extension, corners) {
  const response = await request(apiUrl(`area.${extension}`, filterParameters()), { corners });
  const href = URL.createObjectURL(await response.blob());
  element("a", { href, download: response.headers.get("Content-Disposition").split('"')[1] }).click();
  URL.revokeObjectURL(href);
}
