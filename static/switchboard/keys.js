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
  const { target } = event;
  const key = event.key?.length === 1 ? event.key.toLowerCase() : event.key;
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing || event.keyCode === 229) return;
  if (key === "Enter" && event.repeat && target.matches("button")) {
    event.preventDefault(); // Still held from the field before.
  } else if (key === "Enter" && target.dataset.then) {
    event.preventDefault();
    // After another amount, the message explains that amount, and is no rejection.
    const { amount } = target.form.elements;
    focus(document.getElementById(amount.value === amount.defaultValue ? target.dataset.then : "approve"));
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
