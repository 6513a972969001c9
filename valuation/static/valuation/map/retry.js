// Says so when tiles fail to load, and asks for them again until they come.

import { byId, report } from "./dom.js";

const PAUSE_MS = 8000;
const NAMES = { aerial: "aerial imagery", streets: "street map" };

export function retryFailures(map) {
  const failed = new Set();
  let timer;
  const retry = () => {
    clearTimeout(timer);
    const sources = [...failed].filter((id) => id && map.getSource(id));
    failed.clear();
    for (const id of sources) map.refreshTiles(id);
    map.once("idle", () => (byId("trouble").hidden = !failed.size));
    map.triggerRepaint();
  };
  map.on("error", ({ sourceId }) => {
    if (!failed.size) timer = setTimeout(retry, PAUSE_MS);
    failed.add(sourceId);
    report(`Part of the ${NAMES[sourceId] ?? "map"} could not be loaded. Trying again.`);
  });
  addEventListener("online", retry);
}
