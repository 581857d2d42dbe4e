// The body of /widget.js, which runs on a shop's page. The server wraps it in a function, and sets `given`.
// It uses no inline style, innerHTML or fetch, so the shop's policy need allow only this script and its frame.
const ICONS = {
  chat: "M7 4.5h10a4 4 0 0 1 4 4v5a4 4 0 0 1-4 4h-5l-4.5 3.5v-3.5H7a4 4 0 0 1-4-4v-5a4 4 0 0 1 4-4zM8.5 11.5q3.5 3 7 0",
  down: "m6 9.5 6 6 6-6",
  close: "M6 6l12 12M18 6 6 18",
};
const VISITOR = "switchboard:visitor";
const LIVE_MS = 7 * 24 * 3600 * 1000;
const READY_MS = 3000;

const script = document.currentScript;
if (window.Switchboard?.identify) {
  // The tag is on the page twice, or came again with a new body, as under Turbo.
  if ("identity" in script.dataset) Switchboard.identify(script.dataset.identity);
  return;
}
const home = new URL(script.src).origin;
if (!given.origins.includes(location.origin)) {
  console.warn(`Switchboard: the chat is hidden, because ${location.origin} is not an allowed origin. Add it at ${home}/admin/chat/chatsettings/`);
  window.Switchboard = { open() {}, close() {}, identify() {}, signOut() {} };
  return;
}

const { team = "", language = "" } = script.dataset;
const spoken = [language, ...navigator.languages].map((each) => each.slice(0, 2).toLowerCase()).find((each) => given.words[each]) ?? "en";
const words = given.words[spoken];
const small = matchMedia("(max-width: 520px), (max-height: 480px)");
const KEPT = "switchboard:kept"; // For a frame that is refused storage of its own.
const [OPEN, LIVE] = [`switchboard:open:${team}`, `switchboard:live:${team}`];
let [identity, owner, frame, unread, isOpen, takesFocus] = ["", "", null, 0, false, false];

function recall(storage, key) {
  try {
    return JSON.parse(window[storage].getItem(key));
  } catch {
    return null;
  }
}

function keep(storage, key, value) {
  try {
    if (value) window[storage].setItem(key, JSON.stringify(value));
    else window[storage].removeItem(key);
  } catch {} // Without storage, the chat lasts as long as the page.
}

// Each call soon after the last waits twice as long, up to half a minute.
function patiently(action) {
  let [wait, last, timer] = [0, 0, 0];
  return () => {
    wait = Date.now() - last > 60_000 ? 0 : Math.min(30_000, 2 * wait || 1000);
    last = Date.now();
    clearTimeout(timer);
    timer = setTimeout(action, wait);
  };
}

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function icon(name) {
  const [svg, path] = ["svg", "path"].map((tag) => document.createElementNS("http://www.w3.org/2000/svg", tag));
  svg.setAttribute("viewBox", "0 0 24 24");
  svg.setAttribute("aria-hidden", "true");
  path.setAttribute("d", ICONS[name]);
  svg.append(path);
  return svg;
}

const badge = element("span", { className: "badge" });
const launcher = element("button", { className: "launcher", onclick: () => show(!isOpen) });
// Until the frame has its own, so that a chat that fails to load can still be closed.
const closer = element("button", { className: "close", ariaLabel: words.close, onclick: () => show(false) }, icon("close"));
const outage = element("p", { role: "status" });
const panel = element("dialog", { ariaLabel: words.title, onclose: () => isOpen && !panel.open && show(false) }, closer, outage);
const widget = element("div", { className: "widget", lang: spoken === "zh" ? "zh-Hans" : "en" }, launcher, panel);
const host = element("switchboard-chat", {});
const sheet = new CSSStyleSheet();
sheet.replaceSync(given.css);
Object.assign(host.attachShadow({ mode: "open" }), { adoptedStyleSheets: [sheet] }).append(widget);
for (const [name, value] of Object.entries(given.palette)) widget.style.setProperty(name, value);
widget.addEventListener("keydown", ({ key }) => key === "Escape" && show(false));

function draw() {
  const count = isOpen ? 0 : unread;
  Object.assign(badge, { textContent: count > 9 ? "9+" : count, hidden: !count });
  launcher.replaceChildren(icon(isOpen ? "down" : "chat"), badge);
  launcher.ariaExpanded = isOpen;
  launcher.ariaLabel = isOpen ? words.close : count ? words.unread.replace("{count}", count) : words.open;
  if (!host.isConnected) return;
  // Where it fills the screen it is modal, so that the page beneath gets no focus.
  if (panel.open && !(isOpen && panel.matches(":modal") === small.matches)) panel.close();
  if (isOpen && !panel.open) small.matches ? panel.showModal() : (panel.open = true);
  // Also for an earlier visitor's chat, which the frame then ends.
  if (!frame && (isOpen || recall("localStorage", LIVE)?.until > Date.now())) load();
}

const tryAgain = patiently(draw);
const askForToken = patiently(() => dispatchEvent(new Event("switchboard:expired")));

function load() {
  const src = `${home}${given.framePath}?${new URLSearchParams({ origin: location.origin, team, language })}`;
  closer.hidden = false;
  panel.append((frame = element("iframe", { src, title: words.title })));
  // A browser's error page loads like any other, and shows only by its silence.
  frame.onload = ({ target }) => setTimeout(() => target === frame && !closer.hidden && fail(), READY_MS);
}

function fail() {
  unload();
  outage.textContent = words.outage;
  tryAgain();
}

function unload() {
  frame?.remove();
  [frame, unread] = [null, 0];
}

function tell(type, details) {
  if (frame && closer.hidden) frame.contentWindow.postMessage({ type, ...details }, home);
}

function tellKept(storage) {
  tell("kept", { storage, values: recall(storage, KEPT) ?? {} });
}

function show(shouldOpen) {
  if (shouldOpen === isOpen) return;
  const hadFocus = document.activeElement === host;
  isOpen = takesFocus = shouldOpen;
  keep("sessionStorage", OPEN, isOpen);
  if (!closer.hidden && !isOpen) unload(); // It has not loaded, so the next opening tries again.
  panel.className = "arriving";
  draw();
  if (isOpen) frame?.focus();
  else if (hadFocus) launcher.focus();
  tell("shown", { isOpen, takesFocus });
}

// Only to tell one customer from another. The server checks the token.
function customerIn(token) {
  try {
    return `customer ${JSON.parse(atob(token.split(".")[1].replace(/-/g, "+").replace(/_/g, "/"))).sub}`;
  } catch {
    return token ? "unreadable" : "";
  }
}

// `isCertain` is false for a page that merely has no token, and may yet call identify().
function become(token, isCertain, { isNewGuest = false } = {}) {
  const customer = customerIn(token);
  const last = recall("localStorage", VISITOR);
  // A guest's chat belongs to one visit, which ends whenever someone signs in or out.
  const isSameVisit = last?.customer === customer && !isNewGuest;
  const visit = isSameVisit ? last.visit : crypto.getRandomValues(new Uint32Array(4)).join("-");
  if (!isSameVisit || (isCertain && !last.isCertain)) keep("localStorage", VISITOR, { customer, visit, isCertain });
  identity = token;
  if (owner !== (customer || visit)) unload();
  else if (token) tell("token", { identity });
  owner = customer || visit;
  draw();
}

// Another tab has signed someone in or out, or this page has come back from the browser's history.
function follow(isDoubtful) {
  const { customer, visit, isCertain } = recall("localStorage", VISITOR) ?? {};
  if (!visit || (customer || visit) === owner || !(isCertain || isDoubtful)) return;
  [identity, owner] = ["", visit];
  unload();
  draw();
}

addEventListener("message", ({ source, origin, data }) => {
  if (origin !== home || source !== frame?.contentWindow) return;
  if (data.type === "ready") {
    [closer.hidden, outage.textContent] = [true, ""];
    if (takesFocus) frame.focus();
    tellKept("localStorage");
    tellKept("sessionStorage");
    tell("visitor", { identity, owner, isOpen, takesFocus });
    takesFocus = false;
  } else if (data.type === "news") {
    unread = data.unread;
    keep("localStorage", LIVE, data.isLive && { until: Date.now() + LIVE_MS });
    draw();
  } else if (data.type === "keep") {
    const storage = data.storage === "localStorage" ? "localStorage" : "sessionStorage";
    keep(storage, KEPT, { ...recall(storage, KEPT), [data.key]: data.record });
  } else if (data.type === "close") show(false);
  else if (data.type === "expired") askForToken();
});
addEventListener("storage", ({ key }) => {
  if (key === VISITOR) follow(false);
  else if (key === KEPT) tellKept("localStorage");
  else if (key === LIVE && !frame) draw();
});
addEventListener("pageshow", ({ persisted }) => persisted && follow(true));
small.addEventListener("change", draw);

window.Switchboard = {
  open: () => show(true),
  close: () => show(false),
  identify: (token) => become(String(token ?? ""), true),
  signOut: () => become("", true, { isNewGuest: true }),
};
isOpen = Boolean(recall("sessionStorage", OPEN));
become(script.dataset.identity ?? "", "identity" in script.dataset);

function mount() {
  // Beside the body, which a shop may replace, or transform so that nothing in it stays fixed.
  document.documentElement.append(host);
  draw();
  dispatchEvent(new Event("switchboard:ready"));
}
if (document.body) mount();
else addEventListener("DOMContentLoaded", mount);
