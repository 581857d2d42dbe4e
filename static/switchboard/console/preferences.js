// Kept in this browser. The theme is a cookie, so that the server draws the first frame in it.
import { all, byId, listen, onClick, onEachScreen } from "./dom.js";

const root = document.documentElement;
const YEAR_SECONDS = 365 * 24 * 3600;

export function prefers(name) {
  const isAllowed = name !== "notifications" || window.Notification?.permission === "granted";
  return isAllowed && localStorage.getItem(name) !== "off";
}

function show() {
  for (const box of all("[data-preference]")) box.checked = prefers(box.dataset.preference);
  for (const button of all("button[data-theme]")) button.ariaPressed = button.dataset.theme === (root.dataset.theme ?? "auto");
}

listen({
  async change({ target }) {
    const name = target.dataset.preference;
    if (!name) return;
    localStorage.setItem(name, target.checked ? "on" : "off");
    if (name === "notifications" && target.checked) {
      byId("notifications-refused").hidden = (await window.Notification?.requestPermission()) === "granted";
    }
    show();
  },
});
onClick("button[data-theme]", (button) => {
  root.dataset.theme = button.dataset.theme;
  document.cookie = `theme=${button.dataset.theme}; path=/; max-age=${YEAR_SECONDS}; samesite=lax`;
  show();
});
onEachScreen(show);
