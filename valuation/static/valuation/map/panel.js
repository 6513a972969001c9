// The side panel's frame. It shows one thing at a time, and drops answers that come too late.

import { byId, element, text } from "./dom.js";

const node = byId("panel");
let [turn, onLeave] = [0, null];

// `fill` builds the content, and is given a function that says whether it is still wanted.
// `leave` is called when something else takes the panel, or with `true` when it closes.
export async function openPanel(fill, leave) {
  const own = ++turn;
  if (onLeave !== leave) onLeave?.(false);
  onLeave = leave;
  node.ariaBusy = "true";
  try {
    await fill(() => own === turn);
  } catch (error) {
    if (own === turn) fillPanel("That did not work", null, [text("p", "notice error", error.message)]);
  }
  if (own === turn) node.ariaBusy = "false";
}

// Each column is a list of parts. They stand side by side where the panel is wide.
export function fillPanel(title, subtitle, ...columns) {
  const close = element("button", { className: "close", ariaLabel: "Close the panel" }, "×");
  close.addEventListener("click", closePanel);
  const heading = text("div", "", text("h2", "", title), subtitle && text("p", "quiet", subtitle));
  const body = element("div", { className: "stack", tabIndex: 0 }, ...columns.map((parts) => text("div", "stack", ...parts)));
  node.replaceChildren(text("header", "", heading, close), body);
  node.hidden = false;
  return body;
}

export function closePanel() {
  turn += 1;
  node.hidden = true;
  const leave = onLeave;
  onLeave = null;
  leave?.(true);
}
