import { csrfToken, sendOnEnter } from "./shared.js";
import "./keys.js";

const byId = (id) => document.getElementById(id);

function showLocalTimes() {
  const today = new Date().toDateString();
  for (const element of document.querySelectorAll("time:empty")) {
    const at = new Date(element.dateTime);
    const day = at.toDateString() === today ? {} : { month: "short", day: "numeric" };
    element.textContent = at.toLocaleString([], { ...day, hour: "2-digit", minute: "2-digit" });
  }
}

function showProblem(text) {
  const flash = byId("flash");
  if (flash) Object.assign(flash, { textContent: text, hidden: !text });
}

const listeners = {
  "htmx:configRequest": (event) => (event.detail.headers["X-CSRFToken"] = csrfToken()),
  "htmx:afterSwap": showLocalTimes,
  "htmx:wsAfterMessage": showLocalTimes,
  "htmx:wsOpen": () => {
    if (!byId("offline").hidden) showProblem("");
    byId("offline").hidden = true;
  },
  "htmx:wsClose": ({ detail }) => {
    if (detail.event.code === 4403) location.reload(); // Logged out: the page itself says what to do.
    else byId("offline").hidden = false;
  },
  "htmx:sendError": () => showProblem("The server did not answer. Check the conversation, then try again."),
  "htmx:responseError": () => showProblem("That did not work. Reload the page, then try again."),
  // Only the text that was sent is cleared: the operator may have typed on since.
  "htmx:beforeRequest": ({ target }) => (target.sentText = target.elements?.text?.value),
  decided: ({ target }) => target.closest("form").querySelectorAll("[name=note], [name=message]").forEach((field) => (field.value = "")),
  done: ({ target }) => {
    if (target.sentText) target.elements.text.value = target.elements.text.value.replace(target.sentText, "");
  },
};
for (const [name, listener] of Object.entries(listeners)) document.addEventListener(name, listener);

// These panes are redrawn between the clicks of a double click, so the second would press another button.
const ignoreSecondClick = (event) => event.detail > 1 && event.target.closest("#header, #ticket, #request, .pause") && event.stopPropagation();
document.addEventListener("click", ignoreSecondClick, { capture: true });

htmx.config.wsReconnectDelay = (retries) => Math.min(5000, 250 * 2 ** retries);
sendOnEnter();
showLocalTimes();
