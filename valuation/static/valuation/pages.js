// The parts of the workbench's pages that the server redraws: a job's progress and a what-if.

const POLL_MS = 1000;
const TYPING_MS = 250;

function notice(text) {
  return Object.assign(document.createElement("p"), { className: "notice warning", textContent: text });
}

// Null once there is nothing more to show. The server has escaped whatever users wrote.
async function fetchPart(url) {
  const response = await fetch(url).catch(() => null);
  if (!response) return [notice("The server does not answer.")];
  if (response.redirected) return [notice("You have been logged out. Reload the page.")];
  if (!response.ok) return [notice(`The server answered with error ${response.status}.`)];
  if (response.status === 204) return null;
  return [...new DOMParser().parseFromString(await response.text(), "text/html").body.children];
}

async function followProgress(box) {
  const part = await fetchPart(box.dataset.progress);
  if (!part) return location.reload();
  if (!part[0].isEqualNode(box.firstElementChild)) box.replaceChildren(...part);
  setTimeout(followProgress, POLL_MS, box);
}

function answerWhatIf(form) {
  const box = form.querySelector("[data-answer]");
  const invitation = [...box.children];
  const original = new FormData(form);
  let latest;

  async function answer(turn) {
    const changes = [...new FormData(form)].filter(([name, value]) => value !== original.get(name));
    const part = changes.length ? await fetchPart(`${form.dataset.whatIf}&${new URLSearchParams(changes)}`) : invitation;
    if (turn !== latest) return;
    box.replaceChildren(...part);
    box.ariaBusy = "false";
  }

  function schedule() {
    clearTimeout(latest);
    box.ariaBusy = "true";
    latest = setTimeout(() => answer(latest), TYPING_MS);
  }

  form.addEventListener("input", schedule);
  form.addEventListener("reset", schedule);
  form.addEventListener("submit", (event) => event.preventDefault());
}

document.querySelectorAll("[data-progress]").forEach(followProgress);
document.querySelectorAll("[data-what-if]").forEach(answerWhatIf);
