// The office's street map, as the sources and layers to put under and over the parcels.

import * as maplibre from "../../vendor/maplibre-gl/maplibre-gl.mjs";
import { report, setup } from "./dom.js";

export const FONT = ["Arial Bold", "Helvetica Bold", "sans-serif"];
const OUTSIDE = "outside://";
const byZoom = (...stops) => ["interpolate", ["exponential", 1.6], ["zoom"], ...stops];
const ROADS = /road|street|transportation/;
// Files name their layers differently, so each look goes to every layer whose name fits it.
const LOOKS = [
  [/water|ocean/, "fill", "Polygon", { "fill-color": "#c3d9ea" }],
  [/water/, "line", "LineString", { "line-color": "#c3d9ea", "line-width": 1.5 }],
  [/building/, "fill", "Polygon", { "fill-color": "#dde1e6" }],
  [ROADS, "line", "LineString", { "line-color": "#c4cad2", "line-width": byZoom(10, 1, 18, 14) }],
  [ROADS, "line", "LineString", { "line-color": "#fff", "line-width": byZoom(10, 0.3, 18, 11) }],
];

export const streets = { sources: {}, under: [], over: [] };

// MapLibre's workers may fetch only from this server, so the page fetches the rest for them.
export const viaThePage = (url) => ({ url: /^https?:/.test(url) && !url.startsWith(`${location.origin}/`) ? OUTSIDE + url : url });
maplibre.addProtocol("outside", async ({ url, type }, { signal }) => {
  const response = await fetch(url.slice(OUTSIDE.length), { signal, referrerPolicy: "origin" });
  if (!response.ok) throw Object.assign(new Error(response.statusText), { status: response.status });
  return { data: await (type === "json" ? response.json() : response.arrayBuffer()) };
});

export async function loadStreets() {
  const { style, tiles, path, layers, minzoom = 0, maxzoom = 19 } = setup.streets;
  if (style) return useStyle(style).catch(() => report("The street map could not be loaded. Check its address under Settings."));
  const source = { tiles: [tiles ?? location.origin + path], minzoom, maxzoom };
  streets.sources.streets = layers ? { type: "vector", ...source } : { type: "raster", tileSize: 256, ...source };
  if (layers) useLayers(layers);
  else streets.under = [{ id: "streets", type: "raster", source: "streets" }];
}

function useLayers(names) {
  const each = (pattern, id, shape, more) =>
    names.filter((name) => pattern.test(name)).map((name) => ({ id: `streets-${id}-${name}`, source: "streets", "source-layer": name, filter: ["==", ["geometry-type"], shape], ...more }));
  const label = (placement) => ({
    type: "symbol",
    layout: { "text-field": ["get", "name"], "text-font": FONT, "text-size": 11, "symbol-placement": placement },
    paint: { "text-color": "#3d4857", "text-halo-color": "#fff", "text-halo-width": 1.5 },
  });
  streets.under = LOOKS.flatMap(([pattern, type, shape, paint], place) => each(pattern, place, shape, { type, paint }));
  streets.over = [...each(ROADS, "name", "LineString", { ...label("line"), minzoom: 14 }), ...each(/^place/, "name", "Point", { ...label("point"), maxzoom: 14 })];
}

// Its text uses the browser's fonts, as the parcels' does.
async function useStyle(address) {
  const { sources, layers, sprite } = await (await fetch(address, { referrerPolicy: "origin" })).json();
  const whole = (url) => new URL(url, address).href.replace(/%7B/g, "{").replace(/%7D/g, "}");
  for (const [name, { url, tiles, ...source }] of Object.entries(sources)) {
    streets.sources[`streets-${name}`] = { ...source, ...(url && { url: whole(url) }), ...(tiles && { tiles: tiles.map(whole) }) };
  }
  const own = layers.map(({ id, source, ...layer }) => ({ ...layer, id: `streets-${id}`, ...(source && { source: `streets-${source}` }) }));
  streets.under = own.filter(({ type }) => type !== "symbol");
  streets.over = own.filter(({ type }) => type === "symbol");
  if (sprite) streets.sprite = typeof sprite === "string" ? whole(sprite) : sprite;
}
