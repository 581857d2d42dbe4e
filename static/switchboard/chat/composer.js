import { sendOnEnter } from "../shared.js";
import { byId, focusComposer, given, showProblem, word } from "./page.js";

const TYPING_MS = 3000;

export function startComposer({ tray, kept, onSay, onTyping }) {
  const [form, send] = [byId("composer"), byId("send")];
  const input = form.elements.text;
  let typedAt = 0;

  input.value ||= kept.get() ?? "";
  input.addEventListener("input", () => {
    kept.set(input.value);
    if (!input.value || Date.now() - typedAt < TYPING_MS) return;
    typedAt = Date.now();
    onTyping();
  });

  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    input.focus();
    if (send.ariaDisabled) return;
    if ([...input.value].length > given.limits.characters) return showProblem(word("tooLong"));
    send.ariaDisabled = "true";
    const photos = tray.isEmpty ? [] : await tray.take();
    send.ariaDisabled = null;
    if (!photos || !(photos.length || input.value.trim())) return;
    onSay(input.value, photos);
    kept.set((input.value = ""));
    typedAt = 0;
  });

  for (const button of document.querySelectorAll("[data-say]")) {
    button.onclick = () => {
      onSay(button.textContent, []);
      focusComposer(); // The button has vanished.
    };
  }
  sendOnEnter();
}
