// Keeps the view in the page's address. MapLibre keeps the position there itself, after the #.

export const remembered = () => new URLSearchParams(location.search);

// A value is a string or a list of them. An empty one is dropped.
export function remember(values) {
  const url = new URL(location);
  for (const [name, value] of Object.entries(values)) {
    url.searchParams.delete(name);
    for (const each of [value].flat().filter(Boolean)) url.searchParams.append(name, each);
  }
  history.replaceState(history.state, "", url);
}
