import { byId, listen, onClick } from "./dom.js";

onClick("[data-opens]", (button) => byId(button.dataset.opens).showModal());
onClick("[data-closes]", (button) => button.closest("dialog").close());
listen({
  "htmx:afterSwap": ({ target }) => target.id === "dialog" && target.firstElementChild.showModal(),
  done: ({ target }) => target.closest("dialog")?.close(),
});
// A refusal inside it has the id of the page's own line for problems.
listen({ close: ({ target }) => target.parentElement.id === "dialog" && target.remove() }, { capture: true });
