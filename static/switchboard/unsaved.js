// A draft's form is full of links to other pages, and following one would drop what has been typed.
const form = document.querySelector("#content-main > form");
let isUnsaved = Boolean(form.querySelector(".errornote"));
form.addEventListener("input", ({ target }) => (isUnsaved ||= target.name !== "sample"));
form.addEventListener("submit", () => (isUnsaved = false));
addEventListener("beforeunload", (event) => isUnsaved && event.preventDefault());
