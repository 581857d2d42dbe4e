import { csrfToken } from "../shared.js";
import { byId, listen, words } from "./dom.js";

function showProblem(text) {
  const flash = document.querySelector("dialog[open] .refusal") ?? byId("flash");
  if (flash) Object.assign(flash, { textContent: text, hidden: !text });
}

listen({
  "htmx:configRequest": (event) => (event.detail.headers["X-CSRFToken"] = csrfToken()),
  "htmx:sendError": () => showProblem(words().noAnswer),
  "htmx:responseError": () => showProblem(words().failed),
  // Logged out meanwhile: the answer is the log-in page, which belongs in no pane.
  "htmx:beforeSwap": (event) => {
    if (!new URL(event.detail.xhr.responseURL).pathname.startsWith("/console/")) {
      event.preventDefault();
      location.assign(event.detail.boosted ? event.detail.xhr.responseURL : location.href);
    }
  },
  reconnected: () => showProblem(""),
  decided: ({ target }) => target.closest("form").querySelectorAll("[name=note], [name=message]").forEach((field) => (field.value = "")),
  done: ({ target }) => target.matches(".add-tag") && target.reset(),
});

// These panes are redrawn between the clicks of a double click, so the second would press another button.
const REDRAWN = "#header .steps, #ticket, #request, #presence, #block, .pause";
listen({ click: (event) => event.detail > 1 && event.target.closest(REDRAWN) && event.stopPropagation() }, { capture: true });
