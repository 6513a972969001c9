// Requests to the API. Each names the page's run, so that the map never mixes two.

import { setup } from "./dom.js";

export function apiUrl(path, parameters = []) {
  const query = new URLSearchParams(parameters);
  if (setup.run) query.set("run", setup.run);
  return `${location.origin}${setup.api}${path}?${query}`;
}

export const parcelUrl = (id, part = "") => apiUrl(`parcels/${encodeURIComponent(id)}/${part}`);

export async function request(url, body) {
  const headers = { "Content-Type": "application/json", "X-CSRFToken": setup.csrf };
  const response = await fetch(url, body && { method: "POST", headers, body: JSON.stringify(body) }).catch(() => {
    throw new Error("The server cannot be reached.");
  });
  if (response.ok) return response;
  if (response.status === 401) throw new Error("You have been logged out. Reload the page.");
  const failure = await response.json().catch(() => ({}));
  throw new Error(failure.detail ?? `The server answered with error ${response.status}.`);
}

export const getJson = async (url, body) => (await request(url, body)).json();

export const lookUp = async (ids) => (await getJson(apiUrl("lookup/"), { ids })).results;

export async function parcelsAt({ longitude, latitude }) {
  const found = [];
  let next = apiUrl("parcels/", { point: `${longitude},${latitude}`, page_size: 1000 });
  while (next) {
    const page = await getJson(next);
    found.push(...page.results);
    // Behind a proxy the server may not know the scheme that the browser uses.
    next = page.next && `${location.origin}${setup.api}parcels/${new URL(page.next).search}`;
  }
  return found;
}
