const QUIET_MS = 25_000;
const ANSWER_MS = 8_000;
const REFUSALS = [401, 403, 404, 429];
const MOVES = ["person", "leave_queue", "end"];

// A conversation's socket. It reconnects, asks for what it missed, and repeats what was not acknowledged.
export class Connection {
  #socket = null;
  #state = "idle"; // Then "opening", "ready" once the history has come, or "waiting" to try again.
  #retries = 0;
  #seq = 0;
  #conversation = "";
  #timer = 0;
  #unacknowledged = new Map();
  #awaitingPong = [];

  constructor({ admission, onFrame, onOffline, onRefused }) {
    Object.assign(this, { admission, onFrame, onOffline, onRefused });
    // After sleep or a change of network, a socket may look open and be dead.
    const check = () => {
      if (this.#state === "waiting") this.open();
      else if (this.#state === "ready" && !this.#awaitingPong.length) this.#ping();
    };
    addEventListener("online", check);
    document.addEventListener("visibilitychange", () => document.hidden || check());
  }

  // A message or a wish. Either is harmless twice in a row, so it is repeated until the server has had it.
  send(frame) {
    // But not after what came next: an "end" would close the chat that a later message has reopened.
    for (const type of frame.id ? ["end"] : MOVES.includes(frame.type) ? MOVES : []) this.#unacknowledged.delete(keyOf({ type }));
    this.#unacknowledged.set(keyOf(frame), frame);
    if (this.#state === "ready") this.#transmit([frame]);
    else this.open();
  }

  // Typing or a receipt, which is not worth repeating.
  signal(frame) {
    if (this.#state === "ready") this.#socket.send(JSON.stringify(frame));
    return this.#state === "ready";
  }

  async open() {
    if (this.#state === "opening" || this.#state === "ready") return;
    clearTimeout(this.#timer);
    this.#state = "opening";
    let path;
    try {
      path = await this.admission.enter();
    } catch (error) {
      if (!REFUSALS.includes(error.status)) return this.#retry();
      this.#state = "idle";
      this.#unacknowledged.clear();
      return this.onRefused(error);
    }
    if (this.#seq && this.admission.conversation !== this.#conversation) {
      return location.reload(); // The shop has opened a newer one.
    }
    this.#conversation = this.admission.conversation;
    const url = `${location.origin.replace("http", "ws")}${path}&after=${this.#seq}&with=html,queue,receipts`;
    this.#socket = Object.assign(new WebSocket(url), {
      onclose: () => this.#retry(),
      onmessage: ({ data }) => this.#receive(JSON.parse(data)),
    });
    this.#watch();
  }

  #receive(frame) {
    this.#seq = frame.seq ?? this.#seq;
    if (frame.id) this.#unacknowledged.delete(frame.id);
    // Frames are handled in order, so a pong vouches for the wishes that went before its ping.
    for (const wish of frame.type === "pong" ? this.#awaitingPong.shift() : []) {
      if (this.#unacknowledged.get(keyOf(wish)) === wish) this.#unacknowledged.delete(keyOf(wish));
    }
    if (frame.type === "status" && this.#state === "opening") {
      [this.#state, this.#retries] = ["ready", 0];
      if (this.#unacknowledged.size) this.#transmit([...this.#unacknowledged.values()]);
    }
    this.#watch();
    this.onFrame(frame);
  }

  #transmit(frames) {
    for (const frame of frames) this.#socket.send(JSON.stringify(frame));
    this.#ping(frames.filter((frame) => !frame.id));
  }

  #ping(wishes = []) {
    this.#socket.send(JSON.stringify({ type: "ping" }));
    if (this.#awaitingPong.push(wishes) === 1) this.#watch();
  }

  #watch() {
    clearTimeout(this.#timer);
    const isOwedAnswer = this.#state !== "ready" || this.#awaitingPong.length;
    this.#timer = isOwedAnswer ? setTimeout(() => this.#retry(), ANSWER_MS) : setTimeout(() => this.#ping(), QUIET_MS);
  }

  #retry() {
    if (this.#socket) Object.assign(this.#socket, { onclose: null, onmessage: null }).close();
    [this.#socket, this.#state, this.#awaitingPong] = [null, "waiting", []];
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.open(), Math.min(5000, 250 * 2 ** this.#retries++) * (0.75 + Math.random() / 2));
    this.onOffline();
  }
}

function keyOf(frame) {
  return frame.id ?? `${frame.type} ${frame.refund ?? ""}`;
}
