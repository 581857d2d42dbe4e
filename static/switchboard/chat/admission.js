import { csrfToken } from "../shared.js";
import { memory } from "./memory.js";
import { given, newId } from "./page.js";

const TIMEOUT_MS = 15_000;
const FRESH_MS = 20 * 60_000; // A third of a token's life.

export class Refusal extends Error {
  constructor(status, detail = "") {
    super(detail);
    this.status = status;
  }
}

// The shop's link carries it after a #, which reaches no server's log. It is kept for this tab only.
export function visitorOfPage() {
  const kept = memory("sessionStorage", "visitor", "");
  const become = (identity) => kept.set({ identity, owner: identity && newId() });
  const linked = new URLSearchParams(location.hash.slice(1)).get("identity");
  if (linked !== null) {
    become(linked);
    history.replaceState(null, "", location.pathname + location.search);
  }
  addEventListener("hashchange", () => location.reload()); // A link with another customer's token.
  return { identity: "", owner: "", ...kept.get(), signOut: () => become("") };
}

// Proves who the visitor is, by the shop's token, the page's cookie or the widget's pass, and gets the
// credential of their conversation.
export class Admission {
  #entering = null;
  #latest = null;
  #tabs = null;

  // `owner` changes whenever the person at the keyboard may have.
  constructor({ identity, owner }) {
    this.identity = identity;
    this.conversation = identity ? "" : (given.conversation ?? "");
    this.scope = `${given.host ?? ""}/${given.team}`;
    this.pass = given.host ? memory("localStorage", `pass:${this.scope}`, owner) : null;
    this.#tabs = given.host || identity ? null : new BroadcastChannel(this.scope);
  }

  // Another tab has begun the conversation. A new pass shows in storage, but nothing tells of a new cookie.
  onBegunElsewhere(handler) {
    if (this.#tabs) this.#tabs.onmessage = handler;
    addEventListener("storage", () => !this.conversation && this.pass?.get() && handler());
  }

  // Nobody can open the earlier guest's chat again, so no operator is to wait on it. True if one would have.
  async abandonEarlierChat() {
    if (!this.pass?.erased) return false;
    const response = await fetch(given.socketUrl, { method: "POST", body: new URLSearchParams({ abandoned: this.pass.erased }) });
    return response.ok && (await response.json()).was_with_people;
  }

  get hasConversation() {
    return Boolean(this.identity || this.conversation || this.pass?.get());
  }

  // One request at a time, or several photos picked at once would each open a conversation.
  enter() {
    return (this.#entering ??= this.#askInTurn().finally(() => (this.#entering = null)));
  }

  // Under a lock, so that of two tabs that start at once, the second finds the first one's cookie or pass.
  async #askInTurn() {
    const ask = () => this.#ask();
    if (this.hasConversation || !navigator.locks) return ask();
    let isAsked = false;
    return navigator.locks
      .request(this.scope, () => ((isAsked = true), ask()))
      .catch((error) => (isAsked ? Promise.reject(error) : ask())); // Refused along with storage.
  }

  async #ask() {
    const isFirst = !this.hasConversation;
    const { conversation, identity } = this;
    const response = await fetch(given.socketUrl, {
      method: "POST",
      headers: given.host ? {} : { "X-CSRFToken": csrfToken() },
      body: new URLSearchParams({ conversation, identity, guest: this.pass?.get() ?? "" }),
      signal: AbortSignal.timeout(TIMEOUT_MS),
    });
    const answer = await response.json().catch(() => ({}));
    if (!response.ok || !answer.id) throw new Refusal(response.status, answer.detail);
    this.conversation = answer.id;
    if (answer.guest) this.pass.set(answer.guest);
    if (isFirst) this.#tabs?.postMessage("started");
    this.#latest = { path: answer.socket_url, at: Date.now() };
    return answer.socket_url;
  }

  async authorization() {
    const path = Date.now() - (this.#latest?.at ?? 0) < FRESH_MS ? this.#latest.path : await this.enter();
    return `Bearer ${new URL(path, location).searchParams.get("token")}`;
  }
}
