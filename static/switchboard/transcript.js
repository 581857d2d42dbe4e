// htmx swaps nothing in when a request fails, so the page has to say so.
document.addEventListener("htmx:afterRequest", ({ detail }) => {
  document.getElementById("failed").hidden = detail.successful !== false && detail.xhr.status !== 0;
});
