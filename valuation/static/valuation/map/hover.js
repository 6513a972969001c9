// The parcel under the pointer: its outline stands out, and a tip gives its figure.

import { chosenLayer, layerName } from "./controls.js";
import { byId, styled, text } from "./dom.js";
import * as format from "./format.js";
import { PICKABLE } from "./style.js";

const NEAR_PIXELS = 5;
const TIP_GAP = 14;

export function featuresAt(map, { x, y }) {
  if (!map.getLayer("cells")) return [];
  const exact = map.queryRenderedFeatures([x, y], { layers: PICKABLE });
  const near = [[x - NEAR_PIXELS, y - NEAR_PIXELS], [x + NEAR_PIXELS, y + NEAR_PIXELS]];
  return exact.length ? exact : map.queryRenderedFeatures(near, { layers: ["points"] });
}

export function startHover(map, isBusy) {
  const tip = byId("tip");
  let hovered;
  const show = (features, point) => {
    if (hovered) map.removeFeatureState(hovered);
    hovered = features[0]?.id && { source: "tiles", sourceLayer: "parcels", id: features[0].id };
    if (hovered) map.setFeatureState(hovered, { hovered: true });
    map.getCanvas().style.cursor = isBusy() ? "crosshair" : features.length ? "pointer" : "";
    tip.hidden = !features.length;
    if (!features.length) return;
    tip.replaceChildren(...describe(features).filter(Boolean));
    const place = (at, size, room) => `${at + TIP_GAP + size > room ? at - TIP_GAP - size : at + TIP_GAP}px`;
    const { clientWidth, clientHeight } = map.getContainer();
    styled(tip, { left: place(point.x, tip.offsetWidth, clientWidth), top: place(point.y, tip.offsetHeight, clientHeight) });
  };
  map.on("mousemove", ({ point }) => show(isBusy() || map.isMoving() ? [] : featuresAt(map, point), point));
  for (const event of ["mouseout", "movestart", "click"]) map.on(event, () => show([]));
}

function describe(features) {
  const [{ properties, layer }] = features;
  const isStack = Object.keys(properties).some((name) => name.startsWith("stack_"));
  const figure = text("p", "row apart", text("span", "quiet", layerName(), isStack && ", median"), text("strong", "", chosenLayer().describe(properties)));
  const note = (words) => text("p", "quiet", words);
  if (layer.id === "cells") {
    const overrides = properties.overrides && note(`${format.count(properties.overrides)} overridden`);
    return [text("strong", "", format.parcels(properties.parcels)), figure, overrides];
  }
  const others = new Set(features.map((feature) => feature.properties.id)).size - 1;
  const modelSays = [properties.model_condition, format.money(properties.model_price)].filter(Boolean).join(", ");
  return [
    text("strong", "", properties.address || `Parcel ${properties.id}`),
    figure,
    properties.overridden && note(`Overridden${modelSays && ` from ${modelSays}`}`),
    others > 0 && note(`and ${format.count(others)} more here`),
  ];
}
