// The parts of the workbench's pages that the server redraws: a job's progress and a what-if.

import { fetchPart } from "./parts.js";

const POLL_MS = 1000;
const TYPING_MS = 250;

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
