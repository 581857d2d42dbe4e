// Read at each request, since logging in from another tab changes it.
export function csrfToken() {
  return document.cookie.match(/(?:^|; )csrftoken=([^;]+)/)?.[1] ?? "";
}

// Safari reports the key that confirms an input method's candidate as 229.
export const isComposing = (event) => event.isComposing || event.keyCode === 229;

// Enter sends, unless it is with Shift or confirms such a candidate.
export function sendOnEnter() {
  document.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && !event.shiftKey && !isComposing(event) && event.target.matches(".composer textarea")) {
      event.preventDefault();
      event.target.form.requestSubmit();
    }
  });
}
