// Says so when tiles fail to load, and asks for them again until they come.

import { byId, report } from "./dom.js";

const PAUSE_MS = 8000;
const NAMES = { aerial: "aerial imagery", streets: "street map" };

export function retryFailures(map) {
  const failed = [];
  let timer;
  const retry = () => {
    clearTimeout(timer);
    for (const { sourceId, tile } of failed.splice(0)) if (tile && map.getSource(sourceId)) map.refreshTiles(sourceId, [tile.tileID.canonical]);
    map.once("idle", () => (byId("trouble").hidden = !failed.length));
    map.triggerRepaint();
  };
  map.on("error", ({ sourceId, tile }) => {
    if (!failed.length) timer = setTimeout(retry, PAUSE_MS);
    failed.push({ sourceId, tile });
    report(`Part of the ${NAMES[sourceId?.split("-")[0]] ?? "map"} could not be loaded. Trying again.`);
  });
  addEventListener("online", retry);
}
