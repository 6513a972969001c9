// Behaviour that every page shares, asked for by attributes so that no page needs inline script.

function closeMenus(except) {
  for (const menu of document.querySelectorAll(".menu[open]")) menu.open = menu === except;
}

document.addEventListener("click", ({ target }) => {
  closeMenus(target.closest(".menu"));
  if (target.closest("[data-print]")) window.print();
});

document.addEventListener("keydown", ({ key }) => key === "Escape" && closeMenus());

// A list's action bar counts the ticked rows, and is off while there are none.
for (const count of document.querySelectorAll("[data-ticked]")) {
  const form = count.closest("form");
  const boxes = [...form.querySelectorAll("[name=chosen]")];
  const invitation = count.textContent;
  const update = (event) => {
    if (event?.target.matches("[data-check-all]")) for (const box of boxes) box.checked = event.target.checked;
    const ticked = boxes.filter((box) => box.checked).length;
    count.textContent = ticked ? `${ticked} ticked` : invitation;
    for (const button of form.querySelectorAll(".action-bar .button")) button.disabled = !ticked;
  };
  form.addEventListener("change", update);
  update();
}

// A slow form says so, and is not sent twice.
for (const form of document.querySelectorAll("[data-busy]")) {
  const note = Object.assign(document.createElement("p"), { className: "notice", role: "status", textContent: form.dataset.busy });
  form.addEventListener("submit", (event) => {
    if (note.isConnected) event.preventDefault();
    else event.submitter.parentElement.after(note);
  });
  window.addEventListener("pageshow", () => note.remove());
}

// The server never sees what follows the #, which is where a link to the map keeps its place.
for (const onward of document.querySelectorAll("[data-keep-place]")) {
  const name = onward.matches("form") ? "action" : "href";
  onward.setAttribute(name, onward.getAttribute(name) + location.hash);
}

// A table that scrolls by itself must be within the keyboard's reach.
for (const table of document.querySelectorAll(".table")) if (table.scrollWidth > table.clientWidth) table.tabIndex = 0;

// On a phone the sections do not all fit, and the current one must be in view.
const section = document.querySelector(".sections [aria-current]");
if (section) section.parentElement.scrollLeft = section.offsetLeft - innerWidth / 2;
