// The map page: makes the map, and ties its parts together.

import * as maplibre from "../../vendor/maplibre-gl/maplibre-gl.mjs";
import { remember, remembered } from "./address.js";
import { showArea } from "./area.js";
import { startControls } from "./controls.js";
import { byId, report, setup } from "./dom.js";
import { Drawing } from "./drawing.js";
import { startFieldWork } from "./field.js";
import { featuresAt, startHover } from "./hover.js";
import { closePanel, openPanel } from "./panel.js";
import { retryFailures } from "./retry.js";
import { startSearch } from "./search.js";
import { EDGE_PIXELS, PARCEL_ZOOM, Selection, covered } from "./selection.js";
import { loadStreets, viaThePage } from "./streets.js";
import { mapStyle } from "./style.js";

const NARROW_PIXELS = 700;
const [asked, hasPosition, marks] = [remembered(), Boolean(location.hash), {}];
let showsArea = false;

// A link that is sent on shows the same figures, whichever run is current by then.
if (!asked.get("run")) remember({ run: setup.run });
startControls(() => {
  restyle();
  if (showsArea) openArea(drawing.corners);
});
if (innerWidth < NARROW_PIXELS) byId("settings").open = false;
const map = createMap();
// A parcel can be looked at without losing the area, whose summary comes back afterwards.
const selection = new Selection(map, restyle, () => drawing?.finish());
const drawing = map && new Drawing(map, restyle, startArea, openArea);
if (map && setup.streets) loadStreets().then(() => restyle());
if (map) startFieldWork(map, (id) => selection.show(id));
startSearch(({ id }) => selection.show(id, { zoom: PARCEL_ZOOM }));
document.addEventListener("keydown", (event) => {
  if (drawing?.isActive) drawing.key(event);
  else if (event.key === "Escape") closePanel();
});
restore();

function createMap() {
  if (!setup.bounds) return report("No parcel has a location, so there is nothing to draw. Search still works.");
  let created;
  try {
    created = new maplibre.Map({
      container: "map",
      style: mapStyle(marks),
      transformRequest: viaThePage,
      hash: true,
      maxZoom: 21,
      maxPitch: 0,
      dragRotate: false,
      renderWorldCopies: false,
      attributionControl: false,
    });
  } catch {
    return report("This browser has WebGL turned off, so the map cannot be drawn. Search still works.");
  }
  if (!hasPosition) created.jumpTo(wholeView(created));
  created.touchZoomRotate.disableRotation();
  created.keyboard.disableRotation();
  created.addControl(new maplibre.ScaleControl(), "bottom-right");
  created.addControl(new maplibre.NavigationControl({ showCompass: false }), "bottom-right");
  created.on("click", click);
  retryFailures(created);
  created.on("render", () => (byId("map").ariaBusy = "true"));
  created.on("idle", () => {
    byId("map").ariaBusy = "false";
    byId("cells-note").hidden = created.getZoom() >= setup.detail_zoom;
  });
  startHover(created, () => drawing.isActive);
  byId("tools").hidden = false;
  byId("fit").addEventListener("click", () => created.easeTo(wholeView(created)));
  return created;
}

// Beside the controls or below them, whichever leaves more room.
function wholeView(shown) {
  const beside = covered();
  const below = { ...beside, left: EDGE_PIXELS, top: byId("settings").offsetTop + byId("settings").offsetHeight + EDGE_PIXELS };
  const { clientWidth, clientHeight } = shown.getContainer();
  const fitting = [beside, below].filter(({ left, right, top, bottom }) => left + right < clientWidth && top + bottom < clientHeight);
  const views = (fitting.length ? fitting : [0]).map((padding) => shown.cameraForBounds(setup.bounds, { padding, maxZoom: PARCEL_ZOOM }));
  const [best] = views.sort((one, other) => other.zoom - one.zoom);
  return setup.run ? best : { ...best, zoom: Math.max(best.zoom, setup.detail_zoom) };
}

// MapLibre works out what differs from the style that it has.
function restyle(changes) {
  Object.assign(marks, changes);
  if (map?.getLayer("cells")) map.setStyle(mapStyle(marks), { validate: false });
  else map?.once("style.load", () => restyle());
}

function click(event) {
  if (drawing.isActive) return drawing.click(event);
  const [feature] = featuresAt(map, event.point);
  if (!feature) return showsArea || closePanel();
  if (feature.layer.id === "cells") return map.easeTo({ center: event.lngLat, zoom: setup.detail_zoom + 1 });
  selection.show(feature.properties.id);
}

function openArea(corners) {
  openPanel((isWanted) => showArea(corners, isWanted), leaveArea);
  showsArea = true;
  remember({ area: corners.map((corner) => corner.join("_")).join("*") });
}

function startArea() {
  leaveArea(true);
  closePanel();
}

function leaveArea(isClosing) {
  showsArea = false;
  if (!isClosing) return;
  drawing.clear();
  remember({ area: "" });
}

function restore() {
  const corners = (asked.get("area") ?? "").split("*").map((corner) => corner.split("_").map(Number));
  const isArea = corners.every(([longitude, latitude, more]) => Math.abs(longitude) <= 180 && Math.abs(latitude) <= 90 && more === undefined);
  if (isArea) drawing?.finish(corners);
  if (asked.get("parcel")) selection.show(asked.get("parcel"), { zoom: hasPosition ? 0 : PARCEL_ZOOM });
}
