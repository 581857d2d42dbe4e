// What the customer has really had before their eyes: for the unread badge, and so that it is not e-mailed.
import { given } from "./page.js";

const RECEIPT_MS = 1000;

export class Reading {
  #unread = [];
  #owed = 0; // The latest `seq` that might be e-mailed, until its receipt has gone.
  #timer = 0;

  constructor({ connection, kept, isOpen, onUnread }) {
    Object.assign(this, { connection, kept, isOpen, onUnread });
    document.addEventListener("visibilitychange", () => this.look());
    addEventListener("storage", () => this.look()); // Read in another tab.
  }

  note({ role, seq, refund }) {
    if (role === "customer") this.#unread = [];
    else if (role !== "system" || refund) this.#unread.push(seq);
    if (given.sendsReceipts && (role === "operator" || refund)) this.#owed = seq;
  }

  look() {
    const conversation = this.connection.admission.conversation;
    if (this.isOpen && !document.hidden) {
      if (this.#unread.length) this.kept.set({ conversation, seq: this.#unread.at(-1) });
      this.#sendReceipt();
    }
    const read = this.kept.get();
    if (read?.conversation === conversation) this.#unread = this.#unread.filter((seq) => seq > read.seq);
    this.onUnread(this.#unread.length);
  }

  #sendReceipt() {
    if (!this.#owed || this.#timer || !this.connection.signal({ type: "seen", seq: this.#owed })) return;
    this.#owed = 0;
    this.#timer = setTimeout(() => {
      this.#timer = 0;
      this.look();
    }, RECEIPT_MS);
  }
}
