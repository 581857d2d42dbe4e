import { tell } from "./connection.js";
import { all, byId, listen, onClick, onEachScreen } from "./dom.js";
import { isSending, send } from "./outbox.js";

const TYPING_EVERY_MS = 2000;
// By conversation and box. Never stored, so that closing the tab leaves no words behind.
const drafts = new Map();
let typedAt = 0;
let isTakingOver = false;

function setMode(mode) {
  for (const button of all("[data-mode]")) button.ariaPressed = button.dataset.mode === mode;
  for (const part of all("#writing [data-for]")) part.hidden = part.dataset.for !== mode;
  byId(mode).focus();
}

export function write(box, text = box.value) {
  if (box.value !== text) box.value = text;
  if (text) drafts.set(box.dataset.draft, { text });
  else drafts.delete(box.dataset.draft);
  if (!text) box.form.classList.remove("suggested");
}

// What was not sent goes back in front of whatever has been typed since, even in a chat that is no longer open.
function putBack(key, messages) {
  const parts = [...messages, ...(drafts.has(key) ? [drafts.get(key)] : [])];
  const text = parts.map((part) => part.text).join("\n");
  // Unchanged, it keeps its id, so that sending it again after a lost answer makes no second message.
  drafts.set(key, { text, id: parts.length === 1 ? parts[0].id : undefined });
  const box = all("#writing textarea").find((each) => each.dataset.draft === key);
  if (box) box.value = text;
}

onEachScreen(() => {
  isTakingOver = false;
  for (const box of all("#writing textarea")) {
    box.dataset.draft = `${byId("writing").dataset.conversation} ${box.id}`;
    box.value = drafts.get(box.dataset.draft)?.text ?? "";
  }
});
onClick("[data-mode]", (button) => setMode(button.dataset.mode));

listen({
  submit(event) {
    const form = event.target;
    if (!form.matches("#writing form")) return;
    event.preventDefault();
    const box = form.elements.text;
    const key = box.dataset.draft;
    if (!box.value.trim()) return;
    const message = { text: box.value, id: drafts.get(key)?.id ?? crypto.randomUUID(), seen_through: byId("seen").value };
    write(box, "");
    send(form, message, (messages) => putBack(key, messages));
  },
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
addEventListener("beforeunload", (event) => (drafts.size || isSending()) && event.preventDefault());
