// Suggests parcels while an id or an address is typed.

import { apiUrl, getJson, lookUp } from "./api.js";
import { byId, element, text } from "./dom.js";
import * as format from "./format.js";

const SUGGESTIONS = 8;
const PAUSE_MS = 180;

export function startSearch(onPick) {
  const [input, list, status] = ["search-text", "suggestions", "search-status"].map(byId);
  let [found, active, latest, timer] = [[], 0, 0, 0];

  function show(parcels, message = "") {
    found = parcels;
    list.replaceChildren(...parcels.map(option));
    list.hidden = !parcels.length;
    input.ariaExpanded = String(!list.hidden);
    status.textContent = message;
    mark(0);
  }

  function option(parcel, place) {
    const names = text("span", "", text("strong", "", parcel.address || parcel.id), parcel.address && text("span", "quiet small", parcel.id));
    const node = element("li", { id: `suggestion-${place}`, role: "option" }, names, text("span", "quiet", format.money(parcel.price)));
    node.addEventListener("click", () => pick(parcel));
    return node;
  }

  function mark(place) {
    active = (place + found.length) % (found.length || 1);
    [...list.children].forEach((node, each) => (node.ariaSelected = String(each === active)));
    if (found.length) input.setAttribute("aria-activedescendant", `suggestion-${active}`);
    else input.removeAttribute("aria-activedescendant");
  }

  function close() {
    clearTimeout(timer);
    latest += 1;
    show([]);
  }

  function pick(parcel) {
    close();
    onPick(parcel);
  }

  async function suggest() {
    const [words, request] = [input.value.trim(), ++latest];
    if (!words) return show([]);
    try {
      const [exact, { results, next }] = await Promise.all([lookUp([words]), getJson(apiUrl("parcels/", { search: words, page_size: SUGGESTIONS }))]);
      const parcels = [...exact, ...results.filter(({ id }) => id !== words)];
      const message = parcels.length ? (next ? "There are more. Keep typing." : "") : `No id or address matches “${words}”.`;
      if (request === latest) show(parcels, message);
    } catch (error) {
      if (request === latest) show([], error.message);
    }
  }

  input.addEventListener("input", () => {
    clearTimeout(timer);
    found = [];
    timer = setTimeout(suggest, PAUSE_MS);
  });
  input.addEventListener("keydown", (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step) mark(active + step);
    if (step || event.key === "Escape") event.stopPropagation();
    if (step) event.preventDefault();
    if (event.key === "Escape") close();
  });
  input.addEventListener("blur", close);
  list.addEventListener("mousedown", (event) => event.preventDefault());
  byId("search").addEventListener("submit", async (event) => {
    event.preventDefault();
    clearTimeout(timer);
    if (!found.length) await suggest();
    if (found.length) pick(found[active]);
  });
}
