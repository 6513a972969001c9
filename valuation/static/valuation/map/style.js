// How the map is drawn. Text uses the browser's own fonts, so no glyphs are fetched.

import { apiUrl } from "./api.js";
import { chosenLayer, filterExpression, showsAerial } from "./controls.js";
import { setup } from "./dom.js";
import { FONT, streets } from "./streets.js";

const INK = "#17212e";
const FILTERED_OUT = "#fbfcfd";
const VALUES_ZOOM = 17;
const NOTHING = { type: "FeatureCollection", features: [] };
const byZoom = (...stops) => ["interpolate", ["linear"], ["zoom"], ...stops];
const when = (test, value) => ["case", test, value, 0];
const isHovered = ["boolean", ["feature-state", "hovered"], false];
export const PICKABLE = ["points", "outlines", "cells"];

// `picked` is the id of the parcel in the panel, and `area` what has been drawn, as GeoJSON.
export function mapStyle({ picked = "", area = NOTHING }) {
  const sources = {
    ...streets.sources,
    tiles: { type: "vector", tiles: [apiUrl("tiles/{z}/{x}/{y}.mvt", { labels: true })], maxzoom: 18 },
    area: { type: "geojson", data: area },
  };
  const layers = [...parcelLayers(), ...streets.over, ...markLayers(picked), ...labelLayers(), ...areaLayers()];
  if (showsAerial()) {
    const { path, ...reach } = setup.aerial;
    sources.aerial = { type: "raster", tileSize: 256, tiles: [location.origin + path], ...reach };
    layers.unshift({ id: "aerial", type: "raster", source: "aerial" });
  }
  return { version: 8, sources, layers: [...streets.under, ...layers], ...(streets.sprite && { sprite: streets.sprite }), transition: { duration: 0 } };
}

function layer(id, type, paint, { of = "parcels", only = true, ...more } = {}) {
  const shape = ["==", ["geometry-type"], type === "fill" || type === "line" ? "Polygon" : "Point"];
  return { id, type, paint, source: "tiles", "source-layer": of, filter: ["all", shape, only], ...more };
}

function parcelLayers() {
  const { colour, field } = chosenLayer();
  const passes = filterExpression();
  const shown = ["case", passes, colour, FILTERED_OUT];
  // Close in over the aerial, the colour withdraws to a rim and leaves the buildings clear.
  const isColoured = ["all", passes, ["has", field]];
  const opacity = showsAerial() ? byZoom(15, when(isColoured, 0.7), 17, when(isColoured, 0.08)) : 1;
  const rim = { "line-color": colour, "line-width": byZoom(15, 0, 17, 4), "line-offset": byZoom(15, 0, 17, 2.5) };
  // White, but for pale fills.
  const edge = (fill) => (showsAerial() ? "#fff" : ["case", [">", ["at", 1, ["to-rgba", fill]], 220], "#aeb6c1", "#fff"]);
  // Of parcels that overlap, one with a figure lies on top.
  const order = ["+", when(passes, 2), when(["has", field], 1)];
  return [
    layer("cells", "fill", { "fill-color": colour, "fill-antialias": false, "fill-opacity": showsAerial() || setup.streets ? 0.6 : 1 }, { of: "cells" }),
    layer("cell-borders", "line", { "line-color": edge(colour), "line-width": 0.4 }, { of: "cells" }),
    layer("outlines", "fill", { "fill-color": shown, "fill-opacity": opacity }, { layout: { "fill-sort-key": order } }),
    layer("rims", "line", rim, { only: showsAerial() && isColoured }),
    layer("borders", "line", { "line-color": edge(shown), "line-opacity": byZoom(11, 0.4, 14, 1), "line-width": byZoom(11, 0.2, 14, 0.5, 17, 1.2) }),
    layer(
      "points",
      "circle",
      { "circle-color": shown, "circle-radius": byZoom(10, 2, 13, 4, 17, 8), "circle-stroke-color": `${INK}66`, "circle-stroke-width": byZoom(11, 0.3, 16, 1) },
      { layout: { "circle-sort-key": order } },
    ),
  ];
}

function markLayers(picked) {
  const overridden = ["all", ["has", "overridden"], filterExpression()];
  const isPicked = ["==", ["get", "id"], picked];
  const line = (colour, width) => ({ "line-color": colour, "line-width": width });
  const ring = (colour, width, grown) => ({
    "circle-opacity": 0, "circle-radius": byZoom(10, 2 + grown, 13, 4 + grown, 17, 8 + grown), "circle-stroke-color": colour, "circle-stroke-width": width,
  });
  return [
    layer("overridden-cells", "line", line(INK, 1.5), { of: "cells", only: ["has", "overrides"] }),
    layer("overridden-halo", "line", line("#fff", byZoom(12, 1.5, 17, 2.5)), { only: overridden }),
    layer("overridden-outline", "line", { ...line(INK, byZoom(12, 1.5, 17, 2.5)), "line-dasharray": [2, 1.2] }, { only: overridden }),
    layer("overridden-point", "circle", ring(INK, 1.5, 2), { only: overridden }),
    layer("hovered-outline", "line", line(INK, when(isHovered, 2))),
    layer("hovered-point", "circle", ring(INK, when(isHovered, 2), 0)),
    layer("picked-halo", "line", line("#fff", 7), { only: isPicked }),
    layer("picked-outline", "line", line(INK, 3), { only: isPicked }),
    layer("picked-point-halo", "circle", ring("#fff", 6, 0), { only: isPicked }),
    layer("picked-point", "circle", ring(INK, 3, 1.5), { only: isPicked }),
  ];
}

function labelLayers() {
  const { label, field } = chosenLayer();
  const labels = (id, words, only, minzoom, paint) =>
    layer(id, "symbol", { "text-halo-width": 1.6, ...paint }, {
      of: "labels", only, minzoom,
      layout: { "text-field": words, "text-font": FONT, "text-size": 12, "text-offset": ["case", ["has", "is_point"], ["literal", [0, -1.5]], ["literal", [0, 0]]] },
    });
  const isSingle = ["==", ["get", "units"], 1];
  return [
    labels("values", label, ["all", isSingle, ["has", field], filterExpression()], VALUES_ZOOM, { "text-color": INK, "text-halo-color": "#fff" }),
    labels("stacks", ["concat", ["get", "units"], " units"], ["!", isSingle], 0, { "text-color": "#fff", "text-halo-color": INK }),
  ];
}

function areaLayers() {
  const drawn = (id, type, paint) => ({ id, type, paint, source: "area" });
  return [
    { ...drawn("area", "fill", { "fill-color": "#fff", "fill-opacity": 0.55 }), filter: ["has", "outside"] },
    { ...drawn("area-halo", "line", { "line-color": "#fff", "line-width": 5 }), filter: ["!", ["has", "outside"]] },
    { ...drawn("area-edge", "line", { "line-color": "#1f5fb0", "line-width": 2.5 }), filter: ["!", ["has", "outside"]] },
  ];
}
