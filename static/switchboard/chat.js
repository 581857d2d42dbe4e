// Joins the parts of the customer's chat, as a page or in the widget's frame.
import { Admission, visitorOfPage } from "./chat/admission.js";
import { startComposer } from "./chat/composer.js";
import { Gallery } from "./chat/gallery.js";
import { onHost, tellHost, visitorOfHost } from "./chat/host.js";
import { memory } from "./chat/memory.js";
import { Outbox } from "./chat/outbox.js";
import { byId, focusComposer, given, showProblem, word } from "./chat/page.js";
import { Reading } from "./chat/reading.js";
import { Standing } from "./chat/standing.js";
import { Thread, keepingTheEnd, scrollToEnd } from "./chat/thread.js";
import { Tray } from "./chat/tray.js";
import { Connection } from "./connection.js";

const visitor = given.host ? await visitorOfHost() : visitorOfPage();
const admission = new Admission(visitor);
// In the demo one browser plays several customers, each with a conversation from the start.
const owner = document.querySelector(".demo") ? given.conversation : visitor.owner;
const kept = (name) => memory("sessionStorage", `${name}:${admission.scope}`, owner);
const title = document.title;
let hasHistory = !admission.hasConversation;

const connection = new Connection({ admission, onFrame, onOffline, onRefused });
const gallery = new Gallery(admission);
const thread = new Thread({ gallery, onWithdraw: (refund) => wish({ type: "withdraw", refund }) });
const standing = new Standing(wish);
const outbox = new Outbox({ connection, gallery, kept: kept("unsent") });
const reading = new Reading({
  connection,
  kept: memory("localStorage", `read:${admission.scope}`, ""),
  isOpen: visitor.isOpen ?? true,
  onUnread(unread) {
    document.title = unread ? `(${unread}) ${title}` : title;
    const { hasBegun, resolved } = standing.state;
    if (hasHistory) tellHost("news", { unread, isLive: unread > 0 || (hasBegun && !resolved) || !outbox.isEmpty });
  },
});

const handlers = {
  message(frame) {
    outbox.remove(frame.id);
    thread.message(frame);
    reading.note(frame);
    standing.update({ hasBegun: true });
    if (frame.role === "agent") standing.update({ agent: frame.author });
    if (frame.ends) standing.update({ agent: "", asksRating: frame.asks_rating });
  },
  "message.revised": (frame) => thread.revise(frame),
  handoff(frame) {
    thread.handoff(frame);
    standing.update({ agent: frame.to });
  },
  activity: (frame) => thread.liveHandoff(frame),
  delta: (frame) => thread.delta(frame),
  "delta.discarded": () => thread.clearDraft(),
  "turn.finished": () => thread.endTurn(),
  status({ owner, resolved, answering }) {
    hasHistory = true;
    byId("log").ariaBusy = null;
    thread.setAnswering(answering);
    if (owner !== "operator") thread.hideTyping();
    outbox.setOffline(false);
    if (byId("problem").textContent === word("photo.failed")) showProblem("");
    standing.update({ link: "", owner, resolved, ...(owner !== "queue" && { queue: null }) });
  },
  queue: (queue) => standing.update({ queue }),
  contact: (contact) => standing.update({ contact }),
  typing: ({ seconds }) => thread.showTyping(standing.state.contact?.operator, seconds),
  rating(frame) {
    thread.note(word("rated", frame));
    standing.update({ asksRating: false });
  },
  error({ id, about, code, text }) {
    if (code === "blocked") turnAway(text);
    else if (id) outbox.refuse(text, id);
    else if (about === "address") showProblem(text, byId("address-problem"));
    else if (code !== "unauthorized") showProblem(text); // That one is mended by reconnecting.
  },
};

function onFrame(frame) {
  keepingTheEnd(() => handlers[frame.type]?.(frame));
  if (frame.type === "status" || (frame.type === "message" && hasHistory)) refresh();
}

function turnAway(text) {
  outbox.clear();
  showProblem(text);
  byId("composer").hidden = true;
}

function refresh() {
  const questions = byId("questions");
  if (questions) questions.hidden = !hasHistory || standing.state.hasBegun || !outbox.isEmpty;
  reading.look();
}

function onOffline(link = "offline") {
  standing.update({ link });
  outbox.setOffline(true);
  thread.setAnswering(false);
  thread.clearDraft();
  thread.endTurn();
}

function onRefused({ status, message }) {
  if (status === 404 && admission.pass?.get()) {
    admission.pass.set(""); // It has expired, or its conversation is deleted. Start afresh.
    return location.reload();
  }
  onOffline("closed");
  if (status === 401) {
    console.warn(`Switchboard: ${message}`);
    visitor.signOut?.();
    tellHost("expired");
    showProblem(word(given.host ? "expired" : "signedOut"));
  } else if (status === 403 && message) turnAway(message);
  else if (outbox.isEmpty) showProblem(message || word("gone"));
  else outbox.refuse(message || word("gone"));
}

function wish(frame) {
  showProblem("");
  connection.send(frame);
  scrollToEnd();
}

startComposer({
  tray: new Tray({ admission, gallery }),
  kept: kept("draft"),
  onTyping: () => connection.signal({ type: "typing" }),
  onSay(text, photos) {
    showProblem("");
    outbox.add(text, photos);
    refresh();
    scrollToEnd();
  },
});

onHost("shown", ({ isOpen, takesFocus }) => {
  reading.isOpen = isOpen;
  reading.look();
  if (takesFocus) focusComposer();
});
// A fresh token for the same customer. For another one, the loader replaces the whole frame.
onHost("token", ({ identity }) => {
  admission.identity = identity;
  showProblem("");
  connection.open();
  outbox.resume();
});
admission.onBegunElsewhere(() => connection.open());
admission.abandonEarlierChat().then((wasWithPeople) => wasWithPeople && showProblem(word("abandoned")), console.warn);

if (admission.hasConversation) {
  byId("log").ariaBusy = "true"; // A screen reader is not to read out the whole history.
  connection.open();
}
for (const control of document.querySelectorAll(":disabled")) control.disabled = false; // Dead until now.
if (visitor.takesFocus ?? true) focusComposer();
refresh();
