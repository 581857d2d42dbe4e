// A / at the start of a line in the reply box finds a canned reply.
import { write } from "./composer.js";
import { isComposing } from "../shared.js";
import { all, byId, listen } from "./dom.js";

const typed = (box) => box.value.slice(0, box.selectionStart).match(/(?:^|\n)[/／]([^\s/]*)$/)?.[1];
const offered = () => all("#canned li:not([hidden])").sort((a, b) => a.style.order - b.style.order);

function highlight(option) {
  for (const each of all("#canned li")) each.ariaSelected = each === option;
  if (option) byId("reply").setAttribute("aria-activedescendant", option.id);
  else byId("reply").removeAttribute("aria-activedescendant");
  option?.scrollIntoView({ block: "nearest" });
}

function offer(search) {
  byId("canned-menu").hidden = search === undefined;
  const wanted = search?.toLowerCase();
  for (const option of all("#canned li")) {
    option.hidden = search === undefined || !option.textContent.toLowerCase().includes(wanted);
    option.style.order = option.textContent.toLowerCase().startsWith(`/${wanted}`) ? 0 : 1;
  }
  byId("canned").hidden = !offered().length;
  highlight(offered()[0]);
}

function insert(option) {
  const box = byId("reply");
  box.setRangeText(option.lastChild.textContent, box.selectionStart - typed(box).length - 1, box.selectionStart, "end");
  write(box);
  offer();
}

function onKey(event) {
  if (event.target.id !== "reply" || byId("canned-menu").hidden || isComposing(event)) return;
  const options = offered();
  const index = options.findIndex((option) => option.ariaSelected === "true");
  const choose = () => options[index] && insert(options[index]);
  const act = {
    ArrowDown: () => highlight(options.at((index + 1) % options.length)),
    ArrowUp: () => highlight(options.at(index - 1)),
    Enter: choose,
    Tab: choose,
    Escape: offer,
  }[event.key];
  if (!act) return;
  event.preventDefault();
  event.stopImmediatePropagation(); // Or Enter would also send.
  act();
}

const refresh = ({ target }) => target.id === "reply" && offer(typed(target));
listen({ keydown: onKey }, { capture: true });
listen({
  input: refresh,
  click: refresh,
  keyup: (event) => ["ArrowLeft", "ArrowRight", "Home", "End"].includes(event.key) && refresh(event),
  focusout: ({ target }) => target.id === "reply" && byId("canned-menu") && offer(),
  mousedown(event) {
    if (!event.target.closest("#canned-menu")) return;
    event.preventDefault(); // The box keeps the focus.
    if (event.target.closest("li")) insert(event.target.closest("li"));
  },
});
