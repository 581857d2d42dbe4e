// A letter only moves the focus, and Enter confirms, so that no stray key spends money.

function step(by) {
  const rows = [...document.querySelectorAll(".list .row")];
  const current = rows.findIndex((row) => row.ariaCurrent);
  document.activeElement.blur(); // htmx would keep the focus on Approve, for a request that nobody has read.
  rows[current < 0 ? 0 : current + by]?.click();
}

function focus(element) {
  element?.focus();
  element?.select?.();
}

document.addEventListener("keydown", (event) => {
  const { key, target } = event;
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing || event.keyCode === 229) return;
  if (key === "Enter" && event.repeat && target.matches("button")) {
    event.preventDefault(); // Still held from the field before.
  } else if (key === "Enter" && target.dataset.then) {
    event.preventDefault();
    focus(document.getElementById(target.dataset.then));
  } else if (target.matches("input, textarea, select")) {
    if (key === "Escape") target.blur();
  } else if (key === "j" || key === "k") {
    step(key === "j" ? 1 : -1);
  } else {
    const wanted = [...document.querySelectorAll("[data-key]")].find((each) => each.dataset.key === key && each.offsetParent);
    if (wanted) event.preventDefault();
    focus(wanted);
  }
});
