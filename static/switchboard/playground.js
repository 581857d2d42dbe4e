import { sendOnEnter } from "./shared.js";

const byId = (id) => document.getElementById(id);
const following = new Set();
let sent = "";

const listeners = {
  "htmx:wsConfigSend": (event) => byId("send").disabled && event.preventDefault(),
  "htmx:wsAfterSend": () => {
    const box = byId("send").form.elements.text;
    [sent, box.value, byId("send").disabled] = [box.value, "", true];
  },
  // A pane follows new lines only while the reader is at its end.
  "htmx:wsBeforeMessage": () => {
    for (const pane of document.querySelectorAll(".scroll")) {
      following[pane.scrollHeight - pane.scrollTop - pane.clientHeight < 40 ? "add" : "delete"](pane);
    }
  },
  "htmx:wsAfterMessage": ({ detail }) => {
    for (const pane of following) pane.scrollTop = pane.scrollHeight;
    const wasRefused = detail.message.includes('id="problem"') && byId("problem").textContent;
    if (wasRefused) byId("send").form.elements.text.value ||= sent;
  },
  "htmx:wsClose": () => {
    byId("send").disabled = true;
    byId("problem").textContent = document.querySelector(".playground").dataset.lost;
  },
};
for (const [name, listener] of Object.entries(listeners)) document.addEventListener(name, listener);
// Or the boxes would show choices that the chat below does not have.
document.querySelector(".setup").addEventListener("change", ({ target }) => target.form.requestSubmit());
sendOnEnter();
