// Draws an area corner by corner. Its corners can be dragged afterwards.

import * as maplibre from "../../vendor/maplibre-gl/maplibre-gl.mjs";
import { byId, text } from "./dom.js";

const MOST_CORNERS = 100;
const SAME_SPOT_PIXELS = 10;
const WORLD = [[-180, -85], [180, -85], [180, 85], [-180, 85], [-180, -85]];
const rounded = ({ lng, lat }) => [Math.max(-180, Math.min(lng, 180)), lat].map((degrees) => +degrees.toFixed(6));
const feature = (type, coordinates, properties = {}) => ({ type: "Feature", properties, geometry: { type, coordinates } });

export class Drawing {
  corners = [];
  handles = [];
  isActive = false;

  // `onStart` is called as a drawing begins, and `onArea` whenever an area is finished or reshaped.
  constructor(map, restyle, onStart, onArea) {
    Object.assign(this, { map, restyle, onStart, onArea });
    byId("draw").addEventListener("click", () => (this.isActive ? this.clear() : this.start()));
    byId("draw-finish").addEventListener("click", () => this.finish());
    byId("draw-view").addEventListener("click", () => this.takeView());
    byId("draw-cancel").addEventListener("click", () => this.clear());
    map.on("mousemove", ({ lngLat }) => this.isActive && this.corners.length && this.paint(rounded(lngLat)));
  }

  start() {
    this.onStart();
    this.setActive(true);
    this.map.doubleClickZoom.disable();
  }

  // A click on the first corner, or a second one on the last, closes the area.
  click({ point, lngLat }) {
    const isOn = (corner) => corner && this.map.project(corner).dist(point) < SAME_SPOT_PIXELS;
    if (isOn(this.corners[0]) || isOn(this.corners.at(-1))) return this.finish();
    this.setCorners([...this.corners, rounded(lngLat)]);
    if (this.corners.length === MOST_CORNERS) this.finish();
  }

  key({ key, target }) {
    if (key === "Escape") this.clear();
    if (target.matches("input, button, select")) return;
    if (key === "Enter") this.finish();
    if (key === "Backspace") this.setCorners(this.corners.slice(0, -1));
  }

  takeView() {
    const { clientWidth: east, clientHeight: south } = this.map.getContainer();
    this.finish([[0, 0], [east, 0], [east, south], [0, south]].map((point) => rounded(this.map.unproject(point))));
  }

  finish(corners = this.corners) {
    if (corners.length < 3) return;
    this.setActive(false);
    this.setCorners(corners);
    this.onArea(corners);
  }

  clear() {
    this.setActive(false);
    this.setCorners([]);
  }

  setActive(isActive) {
    this.isActive = isActive;
    byId("draw").ariaPressed = String(isActive);
    byId("draw-help").hidden = !isActive;
    // The double click that finishes an area must not zoom as well.
    if (!isActive) setTimeout(() => this.isActive || this.map.doubleClickZoom.enable(), 300);
  }

  setCorners(corners) {
    this.corners = corners;
    byId("draw-finish").disabled = corners.length < 3;
    for (const handle of this.handles) handle.remove();
    this.handles = corners.map((corner, place) => this.handle(corner, place));
    this.paint();
  }

  handle(corner, place) {
    const dot = Object.assign(text("span", this.isActive ? "corner" : "corner loose"), { role: "img", ariaLabel: `Corner ${place + 1}` });
    const marker = new maplibre.Marker({ element: dot, draggable: !this.isActive }).setLngLat(corner).addTo(this.map);
    marker.on("drag", () => {
      this.corners[place] = rounded(marker.getLngLat());
      this.paint();
    });
    marker.on("dragend", () => this.onArea(this.corners));
    return marker;
  }

  paint(pointer) {
    const ring = [...this.corners, ...(pointer ? [pointer] : []), ...this.corners.slice(0, 1)];
    const features = ring.length > 2 ? [feature("LineString", ring)] : [];
    if (!this.isActive && features.length) features.push(feature("Polygon", [WORLD, ring], { outside: true }));
    this.restyle({ area: { type: "FeatureCollection", features } });
  }
}
