// The server would refuse too many files only after they had all been sent.
const chooser = document.querySelector("[data-most]");
chooser.addEventListener("change", () => {
  const isTooMany = chooser.files.length > Number(chooser.dataset.most);
  chooser.setCustomValidity(isTooMany ? `Choose up to ${chooser.dataset.most} files, or zip them.` : "");
  chooser.reportValidity();
});
