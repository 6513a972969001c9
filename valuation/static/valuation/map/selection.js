// The parcel in the panel: loads it, marks it and its comparable sales, and brings it into view.

import * as maplibre from "../../vendor/maplibre-gl/maplibre-gl.mjs";
import { remember } from "./address.js";
import { getJson, lookUp, parcelUrl, parcelsAt } from "./api.js";
import { byId, setup, text } from "./dom.js";
import { findingForm } from "./field.js";
import { fillPanel, openPanel } from "./panel.js";
import * as parts from "./parcel.js";

export const PARCEL_ZOOM = 17;
export const EDGE_PIXELS = 48;

const isInTheField = setup.checks.length > 0 || matchMedia("(pointer: coarse)").matches;

export class Selection {
  // `map` is null where the browser cannot draw one.
  constructor(map, restyle, onClose) {
    Object.assign(this, { map, restyle, onClose, pins: [] });
  }

  leave = (isClosing) => {
    this.mark("");
    if (isClosing) this.onClose();
  };

  // `zoom` is for a parcel that was named rather than clicked, and `units` are those of its stack.
  show(id, { zoom = 0, units } = {}) {
    return openPanel(async (isWanted) => {
      const parcel = await getJson(parcelUrl(id));
      const stack = units ?? (parcel.longitude === null ? [] : await parcelsAt(parcel));
      if (!isWanted()) return;
      const scrolled = units && byId("panel").querySelector(".units").scrollTop;
      const body = fillPanel(
        parcel.address || `Parcel ${parcel.id}`,
        parts.subtitle(parcel),
        [
          stack.length > 1 && parts.units(id, stack, (unit) => this.show(unit, { units: stack })),
          isInTheField && findingForm(parcel),
          parts.figures(parcel),
          parts.override(parcel),
          parts.link(parcel),
          !isInTheField && findingForm(parcel),
          parts.pictures(parcel),
        ],
        [parts.details(parcel)],
      );
      this.keepPlace(body.querySelector(".units"), scrolled);
      this.mark(id);
      this.bringIntoView(parcel, zoom);
      if (parcel.model_price === null) return;
      const column = body.lastChild;
      await this.explain(id, column, isWanted).catch((error) => isWanted() && column.append(parts.unexplained(error)));
    }, this.leave);
  }

  async explain(id, column, isWanted) {
    const [drivers, { comparables, indicated_value: indicated }] = await Promise.all([getJson(parcelUrl(id, "drivers/")), getJson(parcelUrl(id, "comparables/"))]);
    const places = comparables.length ? await lookUp(comparables.map((sale) => sale.id)) : [];
    if (!isWanted()) return;
    const sales = comparables.map((sale) => ({ ...places.find((place) => place.id === sale.id), ...sale }));
    column.append(parts.drivers(drivers), ...(sales.length ? [parts.comparables(sales, indicated, (sale) => this.show(sale.id))] : []));
    if (this.map) this.pin(sales);
  }

  // Sales in one stack share a pin.
  pin(sales) {
    const numbered = sales.map((sale, place) => ({ ...sale, number: place + 1 })).filter((sale) => Number.isFinite(sale.longitude));
    const spot = (sale) => `${sale.longitude},${sale.latitude}`;
    for (const shared of new Set(numbered.map(spot))) {
      const together = numbered.filter((sale) => spot(sale) === shared);
      const [numbers, [{ longitude, latitude }]] = [together.map((sale) => sale.number).join(", "), together];
      const pin = Object.assign(text("span", "pin on-map", numbers), { role: "img", ariaLabel: `Comparable sale ${numbers}` });
      this.pins.push(new maplibre.Marker({ element: pin, offset: [0, -22] }).setLngLat([longitude, latitude]).addTo(this.map));
    }
  }

  keepPlace(list, scrolled) {
    const shown = list?.querySelector("[aria-pressed=true]");
    if (!shown) return;
    list.scrollTop = scrolled ?? shown.offsetTop - list.clientHeight / 3;
    if (scrolled !== undefined) shown.focus({ preventScroll: true });
  }

  mark(id) {
    for (const pin of this.pins.splice(0)) pin.remove();
    remember({ parcel: id });
    this.restyle({ picked: id });
  }

  bringIntoView({ longitude, latitude }, zoom) {
    if (!this.map || longitude === null) return;
    const [center, padding] = [[longitude, latitude], covered()];
    const [{ x, y }, { clientWidth, clientHeight }] = [this.map.project(center), this.map.getContainer()];
    const margins = [x - padding.left, y - padding.top, clientWidth - padding.right - x, clientHeight - padding.bottom - y];
    const least = Math.max(zoom, setup.detail_zoom);
    if (Math.min(...margins) > 0 && this.map.getZoom() >= least) return;
    const offset = [(padding.left - padding.right) / 2, (padding.top - padding.bottom) / 2];
    this.map.easeTo({ center, offset, zoom: Math.max(this.map.getZoom(), least), duration: zoom ? 0 : 400 });
  }
}

// How far the controls and the panel reach into the map from each side.
export function covered() {
  const [stage, controls, panel] = ["map", "controls", "panel"].map((id) => byId(id).getBoundingClientRect());
  const isSheet = panel.width > 0.8 * stage.width;
  const sides = {
    left: controls.width < 0.4 * stage.width ? controls.right - stage.left : 0,
    right: isSheet ? 0 : panel.width,
    top: 0,
    bottom: isSheet ? panel.height : 0,
  };
  return Object.fromEntries(Object.entries(sides).map(([side, pixels]) => [side, pixels + EDGE_PIXELS]));
}
