// A key that would spend money or reach the customer only moves the focus, and Enter confirms.
import { isComposing } from "../shared.js";
import { all, byId, listen } from "./dom.js";
import { prefers } from "./preferences.js";
import { isField, noteTyping } from "./slips.js";

let reachedByLetter = null;

function step(selector, by) {
  const links = all(selector);
  const current = links.findIndex((link) => link.ariaCurrent);
  document.activeElement.blur(); // htmx would keep the focus on Approve, for a request that nobody has read.
  links[current < 0 ? 0 : current + by]?.click();
}

function focus(element) {
  element?.focus();
  element?.select?.();
}

const MOVES = {
  j: () => step(".list .row", 1),
  k: () => step(".list .row", -1),
  "]": () => step(".tabs a", 1),
  "[": () => step(".tabs a", -1),
  "/": () => byId("reply")?.focus(), // And the slash is typed there.
};

function shortcut(event, key) {
  if (MOVES[key]) return MOVES[key]();
  const wanted = all("[data-key]").find((each) => each.dataset.key === key && (each.offsetParent || "always" in each.dataset));
  if (!wanted) return /^\p{L}$/u.test(key) && noteTyping(); // No shortcut, so they think that they are in a box.
  event.preventDefault();
  if ("press" in wanted.dataset) wanted.click();
  else {
    focus(wanted);
    reachedByLetter = wanted.matches("button") ? wanted : null;
  }
}

listen({
  keydown(event) {
    const { target } = event;
    const key = event.key?.length === 1 ? event.key.toLowerCase() : event.key;
    if (event.ctrlKey || event.metaKey || event.altKey || isComposing(event)) return;
    if (key === "Enter" && event.repeat && target.matches("button")) {
      event.preventDefault(); // Still held from the field before.
    } else if (key === "Enter" && target.dataset.then) {
      event.preventDefault();
      // After another amount, the message explains that amount, and is no rejection.
      const { amount } = target.form.elements;
      focus(byId(amount.value === amount.defaultValue ? target.dataset.then : "approve"));
    } else if (key === " " && target === reachedByLetter) {
      event.preventDefault(); // As in "a lamp": only Enter confirms.
      noteTyping();
    } else if (document.querySelector("dialog[open]")) {
      return;
    } else if (isField(target)) {
      if (key === "Escape") target.blur();
    } else if (prefers("keys")) {
      shortcut(event, key);
    }
  },
});
