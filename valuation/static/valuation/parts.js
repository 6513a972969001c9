// Fetches parts of a page that the server draws.

export function notice(text) {
  return Object.assign(document.createElement("p"), { className: "notice warning", textContent: text });
}

// Null once there is nothing more to show. The server has escaped whatever users wrote.
export async function fetchPart(url) {
  const response = await fetch(url).catch(() => null);
  if (!response) return [notice("The server does not answer.")];
  if (response.redirected) return [notice("You have been logged out. Reload the page.")];
  if (!response.ok) return [notice(`The server answered with error ${response.status}.`)];
  if (response.status === 204) return null;
  return [...new DOMParser().parseFromString(await response.text(), "text/html").body.children];
}
