export const byId = (id) => document.getElementById(id);
export const all = (selector) => [...document.querySelectorAll(selector)];
export const words = () => byId("console").dataset;

// Listeners are on the document, since going to another row or screen replaces all of the body.
export function listen(listeners, options) {
  for (const [name, listener] of Object.entries(listeners)) document.addEventListener(name, listener, options);
}

export function onClick(selector, listener) {
  listen({ click: ({ target }) => target.closest(selector) && listener(target.closest(selector)) });
}

export function onEachScreen(setUp) {
  listen({ "htmx:afterSwap": ({ target }) => target === document.body && setUp() });
  setUp();
}

export function onEachRedraw(update) {
  listen({ "htmx:afterSwap": update, "htmx:wsAfterMessage": update });
  update();
}
