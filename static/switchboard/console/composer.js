import { tell } from "./connection.js";
import { all, byId, listen, onClick, onEachScreen } from "./dom.js";

const TYPING_EVERY_MS = 2000;
const drafts = new Map(); // By conversation and box. Never stored, so that closing the tab leaves no words behind.
let typedAt = 0;
let isTakingOver = false;

function setMode(mode) {
  for (const button of all("[data-mode]")) button.ariaPressed = button.dataset.mode === mode;
  for (const part of all("#writing [data-for]")) part.hidden = part.dataset.for !== mode;
  byId(mode).focus();
}

// The same text keeps its id, so that sending it again after a lost answer makes no second message.
export function write(box, text = box.value) {
  if (box.value !== text) box.value = text;
  box.form.elements.id.value = crypto.randomUUID();
  if (text) drafts.set(box.dataset.draft, { text, id: box.form.elements.id.value });
  else drafts.delete(box.dataset.draft);
  if (!text) box.form.classList.remove("suggested");
}

function clearOnceSent(form) {
  const box = form.elements.text;
  let sent = "";
  form.addEventListener("htmx:beforeRequest", ({ target }) => target === form && (sent = box.value));
  // On the form, which may have left the page by now. Only what was sent goes: they may have typed on.
  form.addEventListener("done", ({ target }) => {
    if (target !== form) return;
    write(box, box.value.replace(sent, ""));
    if (form.isConnected) document.querySelector(".scroller").scrollTop = 0; // The end, as it is reversed.
  });
}

onEachScreen(() => {
  isTakingOver = false;
  for (const box of all("#writing textarea")) {
    box.dataset.draft = `${byId("writing").dataset.conversation} ${box.id}`;
    const { text = "", id = "" } = drafts.get(box.dataset.draft) ?? {};
    [box.value, box.form.elements.id.value] = [text, id];
    clearOnceSent(box.form);
  }
});
onClick("[data-mode]", (button) => setMode(button.dataset.mode));

listen({
  input({ target }) {
    if (!target.dataset.draft) return;
    write(target);
    if (target.value && Date.now() - typedAt > TYPING_EVERY_MS) {
      typedAt = Date.now();
      tell({ typing: target.id });
    }
  },
  "htmx:beforeRequest": ({ target }) => (isTakingOver = target.id === "take-over"),
  "htmx:wsAfterMessage"() {
    if (isTakingOver && byId("header")?.matches("[data-mine]")) {
      isTakingOver = false;
      setMode("reply");
    }
  },
  "htmx:afterSwap"({ target }) {
    if (!target.dataset.suggestion) return;
    const box = byId("reply");
    write(box, [box.value.trim(), target.dataset.suggestion].filter(Boolean).join("\n\n"));
    box.form.classList.add("suggested");
    box.focus();
  },
});
addEventListener("beforeunload", (event) => drafts.size && event.preventDefault());
