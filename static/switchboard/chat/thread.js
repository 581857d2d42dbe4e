// The stored messages, and the reply that is being written.
import { CLOCK, byId, copyOf, element, formatTime, whenConfirmed, word } from "./page.js";

const GROUP_MS = 5 * 60_000;
const [log, draft, typing, scroller, latest] = ["log", "draft", "typing", "scroller", "latest"].map(byId);
const [draftAuthor, draftBubble] = draft.children;

export function scrollToEnd() {
  scroller.scrollTop = 0; // The scroller is reversed.
}

const isAtEnd = () => scroller.scrollTop > -80;

// A card that moves or grows would otherwise hold the view where it was.
export function keepingTheEnd(draw) {
  const wasAtEnd = scroller.scrollTop > -2;
  draw();
  if (wasAtEnd) scrollToEnd();
}

latest.onclick = scrollToEnd;
scroller.addEventListener("scroll", () => isAtEnd() && (latest.hidden = true));

function authorOf(role, name) {
  if (role === "agent") return [...(name ? [element("b", "", name)] : []), element("span", "tag", word("ai"))];
  return [element("b", "", name || word("team")), element("span", "tag", word("person"))];
}

// The server has made this HTML safe: it escapes what people type, and allows agents only plain Markdown.
function fill(bubble, html) {
  bubble.classList.toggle("removed", !html);
  if (html) bubble.innerHTML = html;
  else bubble.textContent = word("redacted");
  for (const wide of bubble.querySelectorAll("pre, table")) wide.tabIndex = 0; // So that keys can scroll it.
}

export class Thread {
  #day = new Date().toDateString();
  #last = null;
  #isAnswering = false;
  #liveHandoff = null;
  #typingTimer = 0;

  constructor({ gallery, onWithdraw }) {
    Object.assign(this, { gallery, onWithdraw });
  }

  message(frame) {
    this.#markDay(frame.at);
    if (frame.refund) this.#refund(frame);
    else if (frame.role === "system") this.note(frame.short_text ?? frame.text); // The queue gives the hours.
    else this.#spoken(frame);
    if (frame.role === "agent") this.clearDraft();
    if (frame.role === "operator") this.hideTyping();
    if (frame.role !== "customer" && !isAtEnd()) latest.hidden = false;
  }

  note(text) {
    log.append(element("p", "line", text));
  }

  #markDay(at) {
    const day = new Date(at).toDateString();
    if (day !== this.#day) log.append(element("p", "day", formatTime(at, { dateStyle: "medium" })));
    this.#day = day;
  }

  #spoken({ role, author, at, seq, html, photos, has_no_words: hasNoWords }) {
    const who = role === "customer" ? [element("span", "unseen", word("you"))] : authorOf(role, author);
    const time = Object.assign(element("time", "", formatTime(at, CLOCK)), { dateTime: at });
    const bubble = Object.assign(element("div", "bubble"), { hidden: Boolean(hasNoWords) });
    fill(bubble, html);
    const line = element("div", `message ${role}`, element("span", "author", ...who, time), bubble);
    if (photos) bubble.before(this.gallery.show(photos));
    line.dataset.seq = seq;
    const last = this.#last;
    const isSameSpeaker = last?.line === log.lastChild && last.role === role && last.author === author;
    line.classList.toggle("follows", isSameSpeaker && new Date(at) - new Date(last.at) < GROUP_MS);
    this.#last = { line, role, author, at };
    log.append(line);
  }

  // One card for each refund, which moves to the end whenever it has news.
  #refund({ refund, refund_status: state, text, order, amount }) {
    const card = log.querySelector(`[data-refund="${refund}"]`) ?? copyOf("refund-card");
    const [header, steps, withdraw] = card.children;
    const [title, sum, tag] = header.children;
    card.dataset.refund = refund;
    if (order) [title.textContent, sum.textContent] = [word("refund.order", { order }), amount];
    Object.assign(tag, { className: `tag ${state}`, textContent: word(`refund.${state}`) });
    steps.append(element("li", "", text));
    withdraw.hidden = state !== "flagged";
    withdraw.onclick = () => whenConfirmed("ask-withdraw", () => this.onWithdraw(refund));
    log.append(card);
  }

  revise({ message, html }) {
    const line = log.querySelector(`[data-seq="${message}"]`);
    if (!line) return;
    fill(Object.assign(line.lastChild, { hidden: false }), html);
    if (!html) line.querySelector(".photos")?.remove();
  }

  handoff(frame) {
    this.#dropLiveHandoff();
    this.note(word("handoff", frame));
  }

  liveHandoff(frame) {
    this.#dropLiveHandoff();
    draft.before((this.#liveHandoff = element("p", "line", word("handoff", frame))));
    draftAuthor.replaceChildren(...authorOf("agent", frame.to));
  }

  #dropLiveHandoff() {
    this.#liveHandoff?.remove();
    this.#liveHandoff = null;
  }

  delta({ author, html }) {
    draftAuthor.replaceChildren(...authorOf("agent", author));
    draftBubble.innerHTML = html;
    draft.hidden = false;
  }

  clearDraft() {
    draftBubble.replaceChildren();
    draft.hidden = !this.#isAnswering;
  }

  setAnswering(isAnswering) {
    this.#isAnswering = isAnswering;
    draft.hidden = !isAnswering;
  }

  endTurn() {
    this.#dropLiveHandoff();
    draftAuthor.replaceChildren();
  }

  showTyping(name, seconds) {
    typing.firstChild.textContent = word("typing", { name: name || word("team") });
    typing.hidden = false;
    clearTimeout(this.#typingTimer);
    this.#typingTimer = setTimeout(() => this.hideTyping(), seconds * 1000);
  }

  hideTyping() {
    typing.hidden = true;
  }
}
