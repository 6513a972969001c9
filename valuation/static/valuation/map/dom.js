export const byId = (id) => document.getElementById(id);
export const setup = JSON.parse(byId("setup").textContent);

// Strings become text nodes, so that nothing from a roll is ever read as HTML.
export function element(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children.filter((child) => child || child === 0));
  return node;
}

export const text = (tag, className, ...children) => element(tag, { className }, ...children);

export function styled(node, style) {
  Object.assign(node.style, style);
  return node;
}

export const swatch = (colour) => styled(text("span", "swatch"), { background: colour });

// Each row is a name and a value. One without a value is left out.
export function facts(rows) {
  const known = rows.filter(([, value]) => value || value === 0);
  return text("dl", "facts", ...known.flatMap(([name, value]) => [text("dt", "", name), text("dd", "", value)]));
}

export const section = (title, ...parts) => text("section", "stack tight", text("h3", "", title), ...parts);

export function report(message) {
  Object.assign(byId("trouble"), { textContent: message, hidden: false });
}
