// One key a photo. Answers are saved in order while the next photo is already shown.
const REFILL_BELOW = 4;
const MOST_PASSED = 300;
const RETRY_MILLISECONDS = 2000;
const element = (id) => document.getElementById(id);
const { next: nextUrl, token } = element("grading").dataset;
const answers = [...document.querySelectorAll(".answer")];
const queue = [];
const done = [];
const refused = [];
const unsaved = JSON.parse(sessionStorage.getItem(nextUrl) ?? "[]");
let saving = sendAll();
let isFetching = false;
let isExhausted = false;

async function ask(url, options) {
  const response = await fetch(url, options);
  // A login that has run out is answered with a redirect to the login page.
  if (!response.ok || response.redirected) throw new Error(response.statusText);
  return response;
}

function complain(text) {
  Object.assign(element("trouble"), { textContent: text, hidden: !text });
}

async function refill() {
  if (isFetching || isExhausted || queue.length >= REFILL_BELOW) return;
  isFetching = true;
  try {
    await saving;
    const skipped = done.filter((step) => !step.grade).map((step) => step.photo);
    const passed = [...skipped.slice(-MOST_PASSED), ...queue].map((photo) => photo.id);
    const { photos, ordered } = await (await ask(`${nextUrl}?passed=${passed}`)).json();
    const known = new Set([...queue, ...done.map((step) => step.photo)].map((photo) => photo.id));
    const fresh = photos.filter((photo) => !known.has(photo.id));
    for (const photo of fresh) new Image().src = photo.picture;
    queue.push(...fresh);
    isExhausted = !fresh.length;
    element("unordered").hidden = ordered || !photos.length;
  } catch {
    isExhausted = true;
    complain("More photos could not be fetched. Reload the page.");
  }
  isFetching = false;
  show();
}

function show() {
  const [photo] = queue;
  element("photo").hidden = !photo;
  if (photo && element("photo").getAttribute("src") !== photo.picture) {
    element("photo").src = photo.picture;
  }
  element("finished").hidden = Boolean(photo) || !isExhausted || !element("trouble").hidden;
  element("stage").ariaBusy = String(!photo && !isExhausted);
  element("caption").textContent = photo
    ? `Parcel ${photo.parcel}${photo.taken ? `, taken ${photo.taken}` : ""}`
    : isExhausted ? "" : "Choosing photos…";
  for (const button of [...answers, element("skip")]) button.disabled = !photo;
  element("undo").disabled = !done.length;
  refill();
}

function save(photo, grade, counted, change) {
  unsaved.push({ url: photo.answer, parcel: photo.parcel, grade, counted, change });
  sessionStorage.setItem(nextUrl, JSON.stringify(unsaved));
  saving = saving.then(sendAll);
}

// Answers wait, in order and through a reload, until the server has taken or refused them.
async function sendAll() {
  while (unsaved.length) {
    const [{ url, parcel, grade, counted, change }] = unsaved;
    const options = { method: "POST", headers: { "X-CSRFToken": token }, body: new URLSearchParams({ grade }) };
    const response = await fetch(url, options).catch(() => null);
    if (response?.status === 204) {
      const counter = answers.find((button) => button.dataset.grade === counted).querySelector("output");
      counter.value = Number(counter.value) + change;
    } else if ([400, 404].includes(response?.status)) {
      const { detail } = await response.json().catch(() => ({ detail: "The photo is gone." }));
      refused.push(`Parcel ${parcel}: ${detail}`);
    } else {
      const parcels = [...new Set(unsaved.map((each) => each.parcel))].join(", ");
      complain(`Not saved yet: parcel ${parcels}. ${response ? "Reload the page" : "Keep this page open"}, and they are sent again.`);
      await new Promise((resolve) => setTimeout(resolve, RETRY_MILLISECONDS));
      continue;
    }
    unsaved.shift();
    sessionStorage.setItem(nextUrl, JSON.stringify(unsaved));
    complain(refused.join(" "));
  }
}

function answer(grade) {
  // A key pressed before the photo appears would grade a photo that nobody saw.
  if (!element("photo").complete) return;
  const photo = queue.shift();
  done.push({ photo, grade });
  if (grade) save(photo, grade, grade, 1);
  show();
}

function undo() {
  const { photo, grade } = done.pop();
  queue.unshift(photo);
  if (grade) save(photo, "", grade, -1);
  show();
}

for (const button of answers) button.addEventListener("click", () => answer(button.dataset.grade));
element("skip").addEventListener("click", () => answer(""));
element("undo").addEventListener("click", undo);
document.addEventListener("keydown", (event) => {
  if (event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.target.closest("input, select, textarea")) return;
  const key = CSS.escape(event.key);
  const button = document.querySelector(`#grading [aria-keyshortcuts~="${key}" i]`);
  if (button) {
    event.preventDefault();
    button.click();
  }
});
window.addEventListener("beforeunload", (event) => unsaved.length && event.preventDefault());
show();
