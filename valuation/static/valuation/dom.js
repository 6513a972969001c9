// Strings become text nodes, so that nothing from a roll is ever read as HTML.
export function element(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children.filter((child) => child || child === 0));
  return node;
}

export function swatch(colour) {
  const node = element("span", { className: "swatch" });
  node.style.background = colour;
  return node;
}

export async function getJson(url) {
  const response = await fetch(url);
  if (response.status === 401) throw new Error("You have been logged out. Reload the page.");
  if (!response.ok) throw new Error(`The server answered with error ${response.status}.`);
  return response.json();
}
