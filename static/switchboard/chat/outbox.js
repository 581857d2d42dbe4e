// Messages that the server has not yet stored. They outlast a reload.
import { byId, element, newId, word } from "./page.js";

function button(label, onclick) {
  return Object.assign(element("button", "", word(label)), { onclick });
}

export class Outbox {
  #entries = new Map();
  #isOffline = false;

  constructor({ connection, gallery, kept }) {
    Object.assign(this, { connection, gallery, kept });
    for (const message of kept.get() ?? []) this.#enter(message);
  }

  get isEmpty() {
    return !this.#entries.size;
  }

  add(text, photos) {
    this.#enter({ id: newId(), text, photos, refusal: "" });
  }

  #enter(message) {
    const line = element("div", "message customer");
    if (message.photos.length) line.append(this.gallery.show(message.photos));
    if (message.text.trim()) line.append(element("div", "bubble", message.text.trim()));
    line.append(element("p", ""));
    byId("unsent").append(line);
    this.#entries.set(message.id, { message, line });
    if (!message.refusal) this.#send(message);
    this.#changed();
  }

  #send({ id, text, photos }) {
    this.connection.send({ type: "message", id, text, photos: photos.map((photo) => photo.id) });
  }

  remove(id) {
    this.#entries.get(id)?.line.remove();
    if (this.#entries.delete(id)) this.#changed();
  }

  clear() {
    for (const id of [...this.#entries.keys()]) this.remove(id);
  }

  // Without an ID, all of them.
  refuse(reason, id) {
    for (const { message } of this.#entries.values()) if (!id || id === message.id) message.refusal = reason;
    this.#changed();
  }

  // After the connection was refused, which made it forget them.
  resume() {
    for (const { message } of this.#entries.values()) if (!message.refusal) this.#send(message);
  }

  setOffline(isOffline) {
    if (isOffline === this.#isOffline) return;
    this.#isOffline = isOffline;
    this.#changed();
  }

  #changed() {
    const entries = [...this.#entries.values()];
    this.kept.set(entries.map(({ message }) => message));
    for (const { message, line } of entries) line.lastChild.replaceWith(this.#progressOf(message));
  }

  #progressOf(message) {
    const retry = button("retry", () => {
      message.refusal = "";
      this.#send(message);
      this.#changed();
    });
    if (message.refusal) {
      const discard = button("discard", () => this.remove(message.id));
      return element("p", "progress refused", message.refusal, element("span", "", retry, discard));
    }
    if (this.#isOffline) return element("p", "progress", word("notSentYet"), retry);
    return element("p", "progress sending", word("sending"));
  }
}
