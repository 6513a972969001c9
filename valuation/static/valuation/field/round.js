// The page of field checks on a phone: finds the parcels where the user stands.

import "./outbox.js";
import { fetchPart, notice } from "../parts.js";

const nearby = document.getElementById("nearby");

function show(...parts) {
  nearby.replaceChildren(...parts);
  nearby.hidden = false;
}

// Without a signal, only the round's own parcels are known.
function nearestOfRound({ longitude, latitude }) {
  const distance = ({ dataset }) => {
    const [x, y] = dataset.place.split(",");
    return Math.hypot((x - longitude) * Math.cos((latitude * Math.PI) / 180), y - latitude);
  };
  return [...document.querySelectorAll("#round [data-place]")].sort((one, other) => distance(one) - distance(other))[0];
}

async function found({ coords }) {
  const parts = await fetchPart(`${location.pathname}?point=${coords.longitude},${coords.latitude}`);
  show(Object.assign(notice(`Nearest first. The phone’s position is good to ${Math.round(coords.accuracy)} m.`), { className: "quiet" }), ...parts);
  if (parts[0].matches(".notice")) nearestOfRound(coords)?.scrollIntoView();
}

document.getElementById("locate").addEventListener("click", () => {
  const failed = () => show(notice(isSecureContext ? "The phone gives no position. Allow this site to use it." : "A browser gives its position only to a site with HTTPS."));
  navigator.geolocation.getCurrentPosition(found, failed, { enableHighAccuracy: true, timeout: 20_000 });
});
