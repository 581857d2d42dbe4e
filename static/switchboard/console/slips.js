// The screen changes under people's hands. What they meant for the old one must not act on the new one.
import { listen } from "./dom.js";

const TYPING_PAUSE_MS = 1200;
const DOUBLE_CLICK_MS = 600;
const REDRAWN = "#header .steps, #ticket, #request, #presence, #block, .pause";
let typingUntil = 0;
let lastClick = null;

export const isField = (element) => element.matches("input:not([type=checkbox]), textarea, select");

// From now until they pause, keys outside a box are the rest of a sentence, and no shortcuts.
export const noteTyping = () => (typingUntil = Date.now() + TYPING_PAUSE_MS);

listen(
  {
    keydown(event) {
      if (event.ctrlKey || event.metaKey || event.altKey || event.key === "Shift") return;
      if (["Escape", "Tab"].includes(event.key)) typingUntil = 0;
      else if (isField(event.target)) {
        // Enter in a field may lead to a button, which the next Enter is meant for.
        if (event.key === "Enter" && !event.target.matches("textarea")) typingUntil = 0;
        else noteTyping();
      } else if (Date.now() < typingUntil) {
        noteTyping();
        event.preventDefault();
        event.stopImmediatePropagation();
      }
    },
    pointerdown: () => (typingUntil = 0),
    click(event) {
      if (!event.detail || !event.target.closest(REDRAWN)) return;
      const isSoon = lastClick && event.timeStamp - lastClick.timeStamp < DOUBLE_CLICK_MS;
      const isSecond = event.detail > 1 || (isSoon && Math.hypot(event.x - lastClick.x, event.y - lastClick.y) < 4);
      if (isSecond) event.stopPropagation(); // Another button may be there by now.
      lastClick = event;
    },
  },
  { capture: true },
);
