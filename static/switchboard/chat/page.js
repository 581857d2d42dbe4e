// What the server gave this page, and small helpers for drawing on it.
export const given = JSON.parse(byId("given").textContent);

export function byId(id) {
  return document.getElementById(id);
}

export function word(key, values = {}) {
  return given.words[key].replace(/{(\w+)}/g, (_, name) => values[name]);
}

// crypto.randomUUID is missing in a frame on a page without HTTPS.
export function newId() {
  const digit = () => (crypto.getRandomValues(new Uint8Array(1))[0] % 16).toString(16);
  return "xxxxxxxx-xxxx-4xxx-8xxx-xxxxxxxxxxxx".replace(/x/g, digit);
}

export function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

export function copyOf(template) {
  return byId(template).content.firstElementChild.cloneNode(true);
}

// Unchanged text is left alone, or a screen reader would say it again.
export function setText(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

export function showProblem(text, where = byId("problem")) {
  Object.assign(where, { textContent: text, hidden: !text });
}

export function whenConfirmed(id, action) {
  const dialog = byId(id);
  dialog.returnValue = "";
  dialog.onclose = () => dialog.returnValue && action();
  dialog.showModal();
}

// In the page's language, and the reader's own time zone.
export function formatTime(moment, options) {
  const language = document.documentElement.lang;
  const regional = navigator.languages.find((each) => each.startsWith(language.slice(0, 2)));
  return new Date(moment).toLocaleString(regional ?? language, options);
}

export const CLOCK = { hour: "numeric", minute: "2-digit" };

// On a touch screen, focus would raise the keyboard over what there is to read.
export function focusComposer() {
  if (matchMedia("(pointer: fine)").matches) byId("composer").elements.text.focus();
}
