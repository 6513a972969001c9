// Behaviour that every page shares, asked for by attributes so that no page needs inline script.

function closeMenus(except) {
  for (const menu of document.querySelectorAll(".menu[open]")) menu.open = menu === except;
}

document.addEventListener("click", ({ target }) => {
  closeMenus(target.closest(".menu"));
  if (target.closest("[data-print]")) window.print();
});

document.addEventListener("keydown", ({ key }) => key === "Escape" && closeMenus());

document.addEventListener("change", ({ target }) => {
  if (!target.matches("[data-check-all]")) return;
  for (const box of target.closest("table").querySelectorAll("tbody [type=checkbox]")) box.checked = target.checked;
});
