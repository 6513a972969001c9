// Field work on the map: the round's pins, the parcel where the user stands, and a finding's form.

import * as maplibre from "../../vendor/maplibre-gl/maplibre-gl.mjs";
import { fetchPart } from "../parts.js";
import { parcelsAt } from "./api.js";
import { element, report, setup, text } from "./dom.js";

export function findingForm({ id }) {
  if (!setup.finding_page) return null;
  const holder = text("div", "");
  fetchPart(setup.finding_page.replace(/ID\/$/, () => `${encodeURIComponent(id)}/`)).then((parts) => holder.append(...parts));
  return holder;
}

export function startFieldWork(map, show) {
  setup.checks.forEach(({ account, address, longitude, latitude }, place) => {
    if (longitude === null) return;
    const pin = element("button", { className: "pin on-map check", ariaLabel: `Field check ${place + 1}: ${address || account}` }, `${place + 1}`);
    pin.addEventListener("click", (event) => (event.stopPropagation(), show(account)));
    new maplibre.Marker({ element: pin, offset: [0, -22] }).setLngLat([longitude, latitude]).addTo(map);
  });
  if (!isSecureContext) return;
  const locator = new maplibre.GeolocateControl({ positionOptions: { enableHighAccuracy: true }, fitBoundsOptions: { maxZoom: 18 } });
  map.addControl(locator, "bottom-right");
  locator.on("geolocate", ({ coords }) => parcelsAt(coords).then(([parcel]) => parcel && show(parcel.id), ({ message }) => report(message)));
}
