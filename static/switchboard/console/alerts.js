// Call attention to new work: a badge on the tab, a sound, and a notification. None holds a customer's words.
import { all, byId, listen, onEachRedraw, onEachScreen, words } from "./dom.js";
import { prefers } from "./preferences.js";

const SCREENS = { queued: "inbox/waiting", flagged: "approvals/waiting", assigned: "inbox/mine", written: "inbox/mine", elsewhere: "inbox/mine" };
const favicon = document.querySelector("link[rel=icon]");
const plainIcon = favicon.href;
const latest = {};
let audio = null;

// A browser lets a page make a sound only once it has been touched.
const allowSound = () => (audio ??= new AudioContext());
listen({ pointerup: allowSound, keydown: allowSound });

function chime() {
  if (!audio && !navigator.userActivation?.hasBeenActive) return;
  allowSound().resume();
  for (const [delay, frequency] of [[0, 660], [0.14, 880]]) {
    const start = audio.currentTime + delay;
    const [tone, volume] = [new OscillatorNode(audio, { frequency }), new GainNode(audio)];
    volume.gain.setValueAtTime(0.18, start).exponentialRampToValueAtTime(0.001, start + 0.45);
    tone.connect(volume).connect(audio.destination);
    tone.start(start);
    tone.stop(start + 0.45);
  }
}

function notify(kind) {
  try {
    new Notification(words()[kind] ?? words().written, { tag: kind, renotify: true, silent: true, icon: plainIcon }).onclick = ({ target }) => {
      focus();
      target.close();
      const link = Object.assign(document.createElement("a"), { href: `/console/${SCREENS[kind]}/`, hidden: true });
      htmx.process(byId("nav").appendChild(link));
      link.click();
    };
  } catch {
    // Chrome on Android offers them only to a service worker.
  }
}

function isWorthTelling(kind) {
  if (kind === "written") return !document.hasFocus();
  return kind === "assigned" || kind === "elsewhere" || !byId("away")?.matches(".away");
}

// Which chats are elsewhere depends on the one that is open.
onEachScreen(() => (latest.elsewhere = Number(byId("console").dataset.drawnAt)));

onEachRedraw(() => {
  const count = all(":is(#to-inbox, #to-approvals) .count").reduce((sum, badge) => sum + Number(badge.textContent), 0);
  document.title = (count ? `(${count}) ` : "") + document.title.replace(/^\(\d+\) /, "");
  const icon = count ? plainIcon.replace("icon.svg", "icon-alert.svg") : plainIcon;
  if (favicon.href !== icon) favicon.href = icon;

  const arrivals = byId("nav").dataset;
  const fresh = Object.keys(SCREENS).filter((kind) => Number(arrivals[kind]) > latest[kind]);
  for (const kind in SCREENS) latest[kind] = Math.max(latest[kind] ?? Number(byId("console").dataset.drawnAt), arrivals[kind]);
  const kind = fresh.find(isWorthTelling);
  if (kind && prefers("sound")) chime();
  if (kind && prefers("notifications") && !document.hasFocus()) notify(kind);
});
