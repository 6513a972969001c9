// The form that picks the layer and the filters, and its legend.

import { remember, remembered } from "./address.js";
import { byId, swatch, text } from "./dom.js";
import { LAYERS } from "./layers.js";

// Named as the API's parameters are.
const FILTERS = ["condition", "class", "price_min", "price_max", "overridden"];
const form = byId("view");
const values = (name) => new FormData(form).getAll(name).filter(Boolean);

export const chosenLayer = () => LAYERS[values("layer")[0] ?? "condition"];
export const layerName = () => form.querySelector("[name=layer]:checked").parentElement.textContent.trim();
export const showsAerial = () => values("aerial").length > 0;
export const filterParameters = () => FILTERS.flatMap((name) => values(name).map((value) => [name, value]));

export function filterExpression() {
  const anyOf = (name) => values(name).length && ["in", ["coalesce", ["get", name], ""], ["literal", values(name)]];
  const bound = (name, sign) => values(name).length && ["all", ["has", "price"], [sign, ["get", "price"], +values(name)[0]]];
  const tests = [anyOf("condition"), anyOf("class"), bound("price_min", ">="), bound("price_max", "<="), values("overridden").length && ["has", "overridden"]];
  return ["all", ...tests.filter(Boolean)];
}

export function startControls(onChange) {
  restore();
  show();
  const changed = () => {
    for (const input of form.querySelectorAll(":is([name=price_min], [name=price_max]):invalid")) input.value = "";
    remember(Object.fromEntries(["layer", "aerial", ...FILTERS].map((name) => [name, values(name)])));
    show();
    onChange();
  };
  document.addEventListener("change", ({ target }) => target.form === form && changed());
  form.addEventListener("submit", (event) => event.preventDefault());
  byId("clear-filters").addEventListener("click", () => {
    for (const input of byId("filters").querySelectorAll("input")) {
      if (input.type === "checkbox") input.checked = false;
      else input.value = "";
    }
    changed();
  });
  byId("run")?.addEventListener("change", (event) => {
    remember({ run: event.target.value });
    location.reload();
  });
}

function restore() {
  const wanted = remembered();
  for (const input of [...form.elements].filter((each) => each.matches("input:enabled"))) {
    if (input.type === "number") input.value = wanted.get(input.name) >= 0 ? wanted.get(input.name) : "";
    else if (wanted.getAll(input.name).includes(input.value)) input.checked = true;
  }
  byId("filters").open = filterParameters().length > 0;
}

function show() {
  const { legend, about } = chosenLayer();
  const active = FILTERS.filter((name) => values(name).length).length;
  byId("about").textContent = about;
  byId("legend").replaceChildren(
    ...legend.map(([colour, name]) => text("li", "", swatch(colour), name)),
    text("li", "", text("span", "swatch overridden"), "Overridden"),
  );
  Object.assign(byId("filter-count"), { textContent: `${active} on`, hidden: !active });
  byId("clear-filters").hidden = !active;
}
