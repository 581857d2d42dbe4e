// What must survive a pane being redrawn or a screen being replaced.
import { all, byId, listen, onClick, onEachRedraw, onEachScreen } from "./dom.js";

const root = document.documentElement;
const locales = [...navigator.languages.filter((tag) => tag.startsWith(root.lang.slice(0, 2))), root.lang];
const clock = { hour: "2-digit", minute: "2-digit" };
const formats = {
  today: new Intl.DateTimeFormat(locales, clock),
  year: new Intl.DateTimeFormat(locales, { month: "short", day: "numeric", ...clock }),
  older: new Intl.DateTimeFormat(locales, { dateStyle: "medium" }),
};

onEachRedraw(() => {
  const now = new Date();
  for (const element of all("time:empty")) {
    const at = new Date(element.dateTime);
    const age = at.toDateString() === now.toDateString() ? "today" : at.getFullYear() === now.getFullYear() ? "year" : "older";
    element.textContent = formats[age].format(at);
  }
});

let focused = null;
let listPosition = null;
const listName = () => `${document.querySelector(".tabs [aria-current]")?.href} ${document.querySelector("#conversations")?.dataset.page}`;
listen({
  "htmx:wsBeforeMessage": () => (focused = document.activeElement),
  "htmx:wsAfterMessage": () => {
    const successor = focused && !focused.isConnected && byId(focused.id);
    // Not if it now does something else, such as taking the chat from a colleague.
    if (successor && successor.value === focused.value) successor.focus({ preventScroll: true });
  },
  "htmx:beforeSwap": () => (listPosition = [listName(), document.querySelector(".list")?.scrollTop]),
});

const narrow = matchMedia("(max-width: 1180px)");
onEachScreen(() => {
  const list = document.querySelector(".list");
  if (list && listPosition?.[0] === listName()) list.scrollTop = listPosition[1];
  list?.querySelector(".row[aria-current]")?.scrollIntoView({ block: "nearest" });
  root.classList.toggle("no-panel", localStorage.getItem("panel") === "closed");
  root.classList.remove("panel-over");
});
onClick("[data-toggles-panel]", () => {
  if (narrow.matches) root.classList.toggle("panel-over");
  else localStorage.setItem("panel", root.classList.toggle("no-panel") ? "closed" : "open");
});
