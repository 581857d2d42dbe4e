import { csrfToken } from "./shared.js";

// A conversation's socket. It reconnects, asks for what it missed, and repeats what was not acknowledged.
export class Connection {
  #socket = null;
  #isOpening = false;
  #retries = 0;
  #seq = 0;
  #unacknowledged = new Map();

  constructor({ endpoint, conversation, identity, onFrame, onState }) {
    Object.assign(this, { endpoint, conversation, identity, onFrame, onState });
    if (conversation || identity) this.#open();
  }

  send(id, text) {
    const frame = JSON.stringify({ type: "message", id, text });
    this.#unacknowledged.set(id, frame);
    if (this.#socket?.readyState === WebSocket.OPEN) this.#socket.send(frame);
    else if (!this.#isOpening) this.#open();
  }

  withdraw(refund) {
    const isOpen = this.#socket?.readyState === WebSocket.OPEN;
    if (isOpen) this.#socket.send(JSON.stringify({ type: "withdraw", refund }));
    return isOpen;
  }

  async #open() {
    this.#isOpening = true;
    try {
      const response = await fetch(this.endpoint, {
        method: "POST",
        headers: { "X-CSRFToken": csrfToken() },
        body: new URLSearchParams({ conversation: this.conversation, identity: this.identity }),
      });
      if (response.status === 401) return this.onState("signedOut");
      if ([403, 404].includes(response.status)) return this.onState("gone");
      if (!response.ok) return this.#retry();
      const { id, socket_url: path } = await response.json();
      if (this.#seq && id !== this.conversation) return location.reload(); // The shop has opened a newer one.
      this.conversation = id;
      this.#listen(new WebSocket(`${location.origin.replace("http", "ws")}${path}&after=${this.#seq}`));
    } catch {
      this.#retry();
    }
  }

  #listen(socket) {
    this.#socket = socket;
    socket.onopen = () => this.#unacknowledged.forEach((frame) => socket.send(frame));
    socket.onclose = () => this.#retry();
    socket.onmessage = ({ data }) => {
      const frame = JSON.parse(data);
      this.#seq = frame.seq ?? this.#seq;
      if (frame.type === "status") this.#retries = 0;
      if (frame.id) this.#unacknowledged.delete(frame.id);
      this.onFrame(frame);
    };
  }

  #retry() {
    this.onState("offline");
    setTimeout(() => this.#open(), Math.min(5000, 250 * 2 ** this.#retries++) * (0.75 + Math.random() / 2));
  }
}
