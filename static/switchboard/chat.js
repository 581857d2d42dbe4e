import { Connection } from "./connection.js";
import { sendOnEnter } from "./shared.js";

const [chat, status, scroller, log, unsent, draft, problem, composer] = [
  "chat", "status", "scroller", "log", "unsent", "draft", "problem", "composer",
].map((id) => document.getElementById(id));
const words = chat.dataset;
const [draftAuthor, draftText] = draft.children;
const input = composer.elements.text;
let isAnswering = false;
let liveHandoff = null;

function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

function authorLine(role, name) {
  if (role === "agent") return name ? [name, " ", element("span", "tag", words.ai)] : [];
  return role === "operator" ? [name || words.person] : [];
}

function message(role, name, ...content) {
  const author = element("span", "author", ...authorLine(role, name));
  return element("div", `message ${role}`, author, element("div", "bubble", ...content));
}

// The server has made this HTML safe: it escapes what people type, and allows agents only plain Markdown.
function fill(bubble, html) {
  if (html) bubble.innerHTML = html;
  else bubble.replaceChildren(element("em", "", words.redacted));
}

function clearDraft() {
  draftText.replaceChildren();
  draft.hidden = !isAnswering;
}

function clearLiveHandoff() {
  liveHandoff?.remove();
  liveHandoff = null;
}

function handoffLine({ from, to }) {
  return element("p", "line", words.handoff.replace(/{(from|to)}/g, (_, key) => (key === "to" ? to : from)));
}

function refundLine({ refund, refund_status: state, text }) {
  log.querySelector(`[data-refund="${refund}"]`)?.remove();
  const line = element("p", `line refund ${state}`, text);
  if (state === "flagged") {
    const button = element("button", "withdraw", words.withdraw);
    button.dataset.refund = refund;
    button.onclick = () => confirm(words.confirmWithdraw) && showProblem(connection.withdraw(refund) ? "" : words.notSent);
    line.append(" ", button);
  }
  return line;
}

// The shop's link carries it after a #, which reaches no server's log. It is kept for this tab only.
function identityToken() {
  const given = new URLSearchParams(location.hash.slice(1)).get("identity");
  if (given !== null) {
    sessionStorage.setItem("identity", given);
    history.replaceState(null, "", location.pathname + location.search);
  }
  return sessionStorage.getItem("identity") ?? "";
}

function showStatus(state) {
  Object.assign(status, { className: state, textContent: words[state] });
}

function showProblem(text) {
  Object.assign(problem, { textContent: text, hidden: !text });
}

const handlers = {
  message(frame) {
    if (frame.role === "system") {
      log.append(frame.refund ? refundLine(frame) : element("p", "line", frame.text));
      return;
    }
    const line = message(frame.role, frame.author);
    line.dataset.seq = frame.seq;
    fill(line.lastChild, frame.html);
    log.append(line);
    if (frame.id) document.getElementById(frame.id)?.remove();
    if (frame.role === "agent") clearDraft();
  },
  "message.revised"(frame) {
    const bubble = log.querySelector(`[data-seq="${frame.message}"] .bubble`);
    if (bubble) fill(bubble, frame.html);
  },
  handoff(frame) {
    clearLiveHandoff();
    log.append(handoffLine(frame));
  },
  activity(frame) {
    clearLiveHandoff();
    draft.before((liveHandoff = handoffLine(frame)));
    draftAuthor.replaceChildren(...authorLine("agent", frame.to));
  },
  delta(frame) {
    draftAuthor.replaceChildren(...authorLine("agent", frame.author));
    // Plain text until the message itself arrives, so bold marks would only be clutter.
    draftText.textContent = (draftText.textContent + frame.text).replaceAll("**", "");
    draft.hidden = false;
  },
  "delta.discarded": clearDraft,
  "turn.finished"() {
    clearLiveHandoff();
    draftAuthor.replaceChildren();
  },
  status(frame) {
    showStatus(frame.resolved ? "resolved" : frame.owner);
    isAnswering = frame.answering;
    draft.hidden = !isAnswering;
  },
  error(frame) {
    const line = frame.id && document.getElementById(frame.id);
    if (!line) return showProblem(frame.text);
    const retry = element("button", "", words.retry);
    const note = element("span", "refused", frame.text, " ", retry);
    retry.onclick = () => {
      note.remove();
      connection.send(frame.id, line.querySelector(".bubble").textContent);
    };
    line.append(note);
  },
};

const connection = new Connection({
  endpoint: words.socket,
  conversation: words.conversation,
  identity: identityToken(),
  onFrame: (frame) => handlers[frame.type]?.(frame),
  onState(state) {
    showStatus(state === "offline" ? state : "closed");
    isAnswering = false;
    clearDraft();
    clearLiveHandoff();
    if (state === "signedOut") sessionStorage.removeItem("identity");
    if (state !== "offline") showProblem(words[state]);
  },
});

function say(text) {
  if ([...text].length > Number(words.limit)) {
    showProblem(words.tooLong);
    return false;
  }
  showProblem("");
  const line = Object.assign(message("customer", "", text), { id: crypto.randomUUID() });
  unsent.append(line);
  scroller.scrollTop = 0; // The end, as the scroller is reversed.
  connection.send(line.id, text);
  return true;
}

composer.addEventListener("submit", (event) => {
  event.preventDefault();
  if (input.value.trim() && say(input.value)) input.value = "";
  input.focus();
});
for (const button of document.querySelectorAll("[data-say]")) button.onclick = () => say(button.textContent);
addEventListener("hashchange", () => location.reload()); // A link with another customer's token.
sendOnEnter();
