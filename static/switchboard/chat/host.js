// The shop's page around the widget's frame. Nothing is told to any other origin, or believed from one.
import { byId, given } from "./page.js";

export function tellHost(type, details = {}) {
  if (given.host) parent.postMessage({ type, ...details }, given.host);
}

export function onHost(type, handler) {
  addEventListener("message", ({ source, origin, data }) => {
    if (source === parent && origin === given.host && data?.type === type) handler(data);
  });
}

export function visitorOfHost() {
  byId("close").onclick = () => tellHost("close");
  addEventListener("keydown", (event) => {
    if (event.key === "Escape" && !event.isComposing && !document.querySelector("dialog[open]")) tellHost("close");
  });
  return new Promise((resolve) => {
    onHost("visitor", resolve);
    tellHost("ready");
  });
}
