// Findings go by way of the phone's own storage, so that one made without a signal is sent later.

const RETRY_MS = 20_000;
const box = document.getElementById("outbox");
const make = (tag, properties) => Object.assign(document.createElement(tag), properties);
const done = (request) => new Promise((resolve, reject) => Object.assign(request, { onsuccess: () => resolve(request.result), onerror: () => reject(request.error) }));
const opening = indexedDB.open("parcelsight");
opening.onupgradeneeded = () => opening.result.createObjectStore("findings", { keyPath: "key", autoIncrement: true });
const database = done(opening);
let sending = Promise.resolve();

// A write counts only once its transaction has reached the disk.
async function stored(use) {
  const transaction = (await database).transaction("findings", "readwrite");
  const request = use(transaction.objectStore("findings"));
  await new Promise((resolve, reject) => Object.assign(transaction, { oncomplete: resolve, onabort: () => reject(transaction.error) }));
  return request.result;
}

// A phone may be shared, and a finding is sent only in the name of who made it.
const waiting = async () => (await stored((store) => store.getAll())).filter(({ user }) => user === box.dataset.user);
const formsOf = ({ url }) => [...document.querySelectorAll(".finding")].filter((form) => form.action === url);

function mark(finding, words, level) {
  for (const form of formsOf(finding)) {
    form.querySelector("fieldset").hidden = true;
    Object.assign(form.querySelector("[role=status]"), { textContent: words, className: `notice small ${level}`, hidden: false });
  }
}

async function send(finding) {
  const body = new FormData();
  for (const [name, value] of finding.fields) body.append(name, value);
  const response = await fetch(finding.url, { method: "POST", body, headers: { "X-CSRFToken": box.dataset.csrf } }).catch(() => null);
  if (!response || response.status >= 500) return "They are sent when there is a signal.";
  if (response.redirected || response.status === 403) return "Reload the page, and log in if asked, to send them.";
  const answer = response.ok ? await response.json().catch(() => null) : { refused: `The server answered with error ${response.status}.` };
  if (!answer) return "They are sent when there is a signal.";
  await stored((store) => (answer.said ? store.delete(finding.key) : store.put({ ...finding, ...answer })));
  if (answer.said) mark(finding, answer.said, "success");
}

function refusal(finding) {
  const button = (textContent, change) => make("button", { className: "button small", textContent, onclick: () => stored(change).then(flush) });
  const without = (name) => (store) => store.put({ ...finding, refused: null, fields: finding.fields.filter(([each]) => each !== name) });
  const notice = make("p", { className: "notice error", textContent: `${finding.name}: ${finding.refused} ` });
  if (finding.is_conflict) notice.append(button("Record mine anyway", without("versions")));
  else if (finding.fields.some(([name]) => name === "file")) notice.append(button("Send it without the photo", without("file")));
  notice.append(button("Discard mine", (store) => (mark(finding, "Discarded.", ""), store.delete(finding.key))));
  return notice;
}

async function sendAll() {
  let obstacle;
  for (const finding of await waiting()) if (!finding.refused && !obstacle) obstacle = await send(finding);
  const left = await waiting();
  for (const each of left) mark(each, each.refused ? "Not recorded. See the notice at the top." : "Kept on this phone.", each.refused ? "error" : "warning");
  const unsent = left.filter(({ refused }) => !refused).length;
  const kept = make("p", { className: "notice warning", textContent: `Findings kept on this phone: ${unsent}. ${obstacle ?? ""}` });
  box.replaceChildren(...(unsent ? [kept] : []), ...left.filter(({ refused }) => refused).map(refusal));
  box.hidden = !left.length;
}

const flush = () => (sending = sending.then(sendAll, sendAll));

document.addEventListener("submit", async (event) => {
  const form = event.target;
  if (!form.matches(".finding")) return;
  event.preventDefault();
  const now = new Date();
  const day = [now.getFullYear(), now.getMonth() + 1, now.getDate()].join("-");
  const typed = [...new FormData(form)].filter(([, value]) => value.size !== 0);
  const finding = { url: form.action, name: form.dataset.name, user: box.dataset.user, fields: [...typed, ["condition", event.submitter.value], ["day", day]] };
  mark(finding, "Kept on this phone.", "warning");
  try {
    await stored((store) => store.add(finding));
    flush();
  } catch {
    mark(finding, "The phone could not store the finding. Make room, or leave private browsing, and try again.", "error");
    form.querySelector("fieldset").hidden = false;
  }
});
document.addEventListener("change", ({ target }) => {
  if (!target.matches(".finding [type=file]")) return;
  const isAttached = target.parentElement.classList.toggle("attached", target.files.length > 0);
  target.nextElementSibling.textContent = isAttached ? "Photo attached" : "Take a photo";
});
addEventListener("online", flush);
setInterval(flush, RETRY_MS);
flush();
