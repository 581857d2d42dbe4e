// Replies and notes leave one at a time and in order, so that the box is free as soon as Enter is pressed.
import { csrfToken } from "../shared.js";
import { byId, words } from "./dom.js";
import { showProblem } from "./requests.js";

const PATIENCE_MS = 20_000;
const queues = new Map(); // By the form's address.

export const isSending = () => queues.size > 0;

async function problemWith(url, message) {
  const request = { method: "POST", headers: { "X-CSRFToken": csrfToken() }, body: new URLSearchParams(message) };
  try {
    const response = await fetch(url, { ...request, signal: AbortSignal.timeout(PATIENCE_MS) });
    if (!response.ok) return words().failed;
    return new DOMParser().parseFromString(await response.text(), "text/html").getElementById("flash").textContent;
  } catch {
    return words().noAnswer;
  }
}

// After a failure, `onFailed` gets that message and those behind it.
export async function send(form, message, onFailed) {
  const [url, customer] = [form.action, document.querySelector("#header h1").textContent];
  if (queues.has(url)) return queues.get(url).push(message);
  const queue = [message];
  let problem = "";
  queues.set(url, queue);
  form.classList.add("sending");
  while (queue.length && !(problem = await problemWith(url, queue[0]))) queue.shift();
  queues.delete(url);
  form.classList.remove("sending");
  if (problem) onFailed(queue);
  if (form.isConnected) {
    showProblem(problem);
    byId("thread").closest(".scroller").scrollTop = 0; // The end, as it is reversed.
  } else if (problem) showProblem(`${words().notSent.replace("{name}", () => customer)} ${problem}`);
}
