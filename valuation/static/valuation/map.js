// The map page: parcels from vector tiles, coloured by one figure, with no outside requests.

import * as maplibre from "../vendor/maplibre-gl/maplibre-gl.mjs";
import { element, getJson, swatch } from "./dom.js";
import { NO_FIGURE, colourings, formats } from "./layers.js";
import { Panel } from "./panel.js";

const CLICK_PIXELS = 4;
const SEARCH_RESULTS = 30;
const PARCEL_ZOOM = 16.5;
const setup = JSON.parse(document.getElementById("setup").textContent);
const byId = (id) => document.getElementById(id);
const format = formats(setup.currency);
const layers = colourings(setup.breaks, format);

const map = setup.bounds ? createMap() : report("No parcel has a location, so there is nothing to draw.");
const panel = new Panel(byId("panel"), setup.api, format, highlight);

byId("jurisdiction").onchange = (event) => location.assign(event.target.value);
byId("layers").onchange = recolour;
byId("search").onsubmit = search;
document.addEventListener("keydown", (event) => event.key === "Escape" && panel.close());
showLegend();

function createMap() {
  let created;
  try {
    created = new maplibre.Map({
      container: "map",
      style: style(),
      bounds: setup.bounds,
      fitBoundsOptions: { padding: { top: 50, right: 50, bottom: 50, left: innerWidth > 700 ? 310 : 50 }, maxZoom: PARCEL_ZOOM },
      hash: true,
      maxZoom: 21,
      dragRotate: false,
      attributionControl: false,
    });
  } catch {
    return report("This browser has WebGL turned off, so the map cannot be drawn. Search still works.");
  }
  created.addControl(new maplibre.NavigationControl({ showCompass: false }), "bottom-left");
  created.addControl(new maplibre.ScaleControl(), "bottom-left");
  created.on("click", click);
  created.on("mousemove", ({ point }) => (created.getCanvas().style.cursor = featuresAt(point).length ? "pointer" : ""));
  created.on("error", () => report("Part of the map could not be loaded. Reload the page."));
  created.on("render", () => (byId("map").ariaBusy = "true"));
  created.on("idle", () => {
    byId("map").ariaBusy = "false";
    byId("cells-note").hidden = created.getZoom() >= setup.detailZoom;
  });
  return created;
}

function style() {
  const colour = chosen().colour;
  const layer = (id, type, geometry, paint, name = "parcels") => ({
    id, type, paint, source: "tiles", "source-layer": name, filter: ["==", ["geometry-type"], geometry],
  });
  const byZoom = (...stops) => ["interpolate", ["linear"], ["zoom"], ...stops];
  const radius = byZoom(10, 1.8, 13, 3, 17, 8);
  const picked = (width) => ["case", ["==", ["get", "id"], ["global-state", "picked"]], width, 0];
  return {
    version: 8,
    state: { picked: { default: "" } },
    sources: { tiles: { type: "vector", tiles: [`${location.origin}${setup.api}tiles/{z}/{x}/{y}.mvt`], maxzoom: 18 } },
    layers: [
      layer("cells", "fill", "Polygon", { "fill-color": colour, "fill-antialias": false }, "cells"),
      layer("outlines", "fill", "Polygon", { "fill-color": colour }),
      layer("borders", "line", "Polygon", { "line-color": "#fff", "line-width": byZoom(11, 0.1, 17, 1.2) }),
      layer("points", "circle", "Point", {
        "circle-color": colour, "circle-radius": radius, "circle-stroke-color": "#3338", "circle-stroke-width": byZoom(11, 0.2, 16, 1),
      }),
      layer("picked-halo", "line", "Polygon", { "line-color": "#fff", "line-width": picked(6) }),
      layer("picked-outline", "line", "Polygon", { "line-color": "#000", "line-width": picked(2.5) }),
      layer("picked-point", "circle", "Point", { "circle-opacity": 0, "circle-radius": byZoom(10, 5, 17, 10), "circle-stroke-width": picked(2.5) }),
    ],
  };
}

function chosen() {
  return layers[document.querySelector("#layers :checked").value];
}

function showLegend() {
  const entries = [...chosen().legend, [NO_FIGURE, "No figure"]];
  byId("legend").replaceChildren(...entries.map(([colour, name]) => element("li", {}, swatch(colour), name)));
}

function recolour() {
  showLegend();
  whenStyled(() => {
    map.setPaintProperty("cells", "fill-color", chosen().colour);
    map.setPaintProperty("outlines", "fill-color", chosen().colour);
    map.setPaintProperty("points", "circle-color", chosen().colour);
  });
}

function whenStyled(change) {
  if (map?.getLayer("cells")) change();
  else map?.once("load", change);
}

function featuresAt({ x, y }) {
  if (!map.getLayer("cells")) return [];
  const exact = map.queryRenderedFeatures([x, y], { layers: ["points", "outlines", "cells"] });
  const near = [[x - CLICK_PIXELS, y - CLICK_PIXELS], [x + CLICK_PIXELS, y + CLICK_PIXELS]];
  return exact.length ? exact : map.queryRenderedFeatures(near, { layers: ["points"] });
}

function click({ point, lngLat }) {
  const features = featuresAt(point);
  if (!features.length) return panel.close();
  if (features[0].layer.id === "cells") return map.easeTo({ center: lngLat, zoom: setup.detailZoom + 1 });
  const ids = [...new Set(features.map((feature) => feature.properties.id))].sort();
  panel.show(ids[0], ids.map((id) => ({ id })));
}

function highlight(parcel) {
  whenStyled(() => {
    map.setGlobalStateProperty("picked", parcel?.id ?? "");
    if (!parcel || parcel.longitude === null) return;
    const center = [parcel.longitude, parcel.latitude];
    const isHidden = !map.getBounds().contains(center) || map.project(center).x > byId("panel").offsetLeft;
    if (isHidden || map.getZoom() < setup.detailZoom) {
      map.easeTo({ center, zoom: Math.max(map.getZoom(), setup.detailZoom) });
    }
  });
}

async function search(event) {
  event.preventDefault();
  const text = event.target.text.value.trim();
  if (!text) return;
  try {
    const { results } = await getJson(`${setup.api}parcels/?${new URLSearchParams({ search: text, page_size: SEARCH_RESULTS })}`);
    if (!results.length) return panel.say("Nothing found", `No id starts with “${text}”, and no address contains it.`);
    const best = results.find(({ id, address }) => [id, address].includes(text)) ?? results[0];
    if (best.longitude !== null) map?.jumpTo({ center: [best.longitude, best.latitude], zoom: PARCEL_ZOOM });
    panel.show(best.id, results);
  } catch (error) {
    panel.say("The search failed", error.message);
  }
}

function report(text) {
  Object.assign(byId("trouble"), { textContent: text, hidden: false });
  return null;
}
