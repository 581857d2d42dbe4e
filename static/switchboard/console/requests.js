import { csrfToken } from "../shared.js";
import { byId, listen, words } from "./dom.js";

export function showProblem(text) {
  const flash = document.querySelector("dialog[open] .refusal") ?? byId("flash");
  if (flash) Object.assign(flash, { textContent: text, hidden: !text });
}

const isOurs = ({ detail }) => new URL(detail.xhr.responseURL).pathname.startsWith("/console/");

listen({
  "htmx:configRequest": (event) => (event.detail.headers["X-CSRFToken"] = csrfToken()),
  "htmx:sendError": () => showProblem(words().noAnswer),
  "htmx:responseError": () => showProblem(words().failed),
  // Logged out meanwhile: the answer is the log-in page, which belongs in no pane.
  "htmx:beforeSwap": (event) => {
    if (isOurs(event)) return;
    event.preventDefault();
    location.assign(event.detail.boosted ? event.detail.xhr.responseURL : location.href);
  },
  "htmx:historyCacheMissLoad": (event) => isOurs(event) || location.reload(),
  "htmx:historyCacheMissLoadError": () => location.reload(),
  reconnected: () => showProblem(""),
  decided: ({ target }) => target.closest("form").querySelectorAll("[name=note], [name=message]").forEach((field) => (field.value = "")),
  done: ({ target }) => target.matches(".add-tag") && target.reset(),
});
