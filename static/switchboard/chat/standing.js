// Where the customer stands: who answers, the queue, and the end of the chat.
import { CLOCK, byId, focusComposer, formatTime, given, setText, showProblem, whenConfirmed, word } from "./page.js";

function outlookOf(queue) {
  if (!queue.opens_at) return word(queue.is_staffed ? "queue.staffed" : "queue.unstaffed");
  const time = formatTime(queue.opens_at, { weekday: "long", month: "long", day: "numeric", ...CLOCK });
  return word("queue.closed", { time });
}

export class Standing {
  state = {
    link: "", // "offline" or "closed" while there is none.
    owner: "agent",
    resolved: false,
    hasBegun: false,
    asksRating: false,
    agent: "",
    contact: null,
    queue: null,
  };

  constructor(onWish) {
    const wish = (frame) => {
      onWish(frame);
      focusComposer(); // The button is about to vanish.
    };
    byId("person").onclick = () => wish({ type: "person" });
    byId("leave").onclick = () => wish({ type: "leave_queue" });
    byId("end").onclick = () => whenConfirmed("ask-end", () => wish({ type: "end" }));
    for (const star of byId("rating").querySelectorAll("button")) {
      star.onclick = () => wish({ type: "rate", score: Number(star.value) });
    }
    byId("address").onsubmit = (event) => {
      event.preventDefault();
      showProblem("", byId("address-problem"));
      onWish({ type: "address", email: byId("email").value });
    };
    this.update({});
  }

  update(changes) {
    const { link, owner, resolved, hasBegun, asksRating, agent, contact, queue } = Object.assign(this.state, changes);
    const status = link || (resolved ? "resolved" : owner === "agent" && !given.canAgentsAnswer && !agent ? "paused" : owner);
    byId("status").className = status;
    setText(byId("status"), word(`status.${status}`));
    setText(byId("speaker"), { agent, operator: contact?.operator }[status] ?? "");
    const shown = {
      person: owner === "agent" && link !== "closed",
      end: hasBegun && !resolved && link !== "closed",
      rating: resolved && asksRating,
      queue: owner === "queue" && queue,
      leave: queue?.can_leave,
      address: contact?.email === "wanted",
      mailing: contact?.email === "known",
    };
    for (const [id, isShown] of Object.entries(shown)) byId(id).hidden = !isShown;
    if (queue) {
      setText(byId("place"), word(queue.place === 1 ? "queue.next" : "queue.place", queue));
      setText(byId("outlook"), outlookOf(queue));
    }
  }
}
