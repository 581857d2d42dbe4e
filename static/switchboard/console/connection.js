// The screen's socket. A new one is sent every pane afresh, so nothing is missed while it is down.
import { byId, listen, onEachScreen } from "./dom.js";

const SILENCE_MS = 25_000; // The server speaks at least every 11 seconds.
const LOGGED_OUT = 4403;
let wrapper = null;
let socket = null;
let heardAt = Date.now();

export function tell(frame) {
  if (socket?.readyState === WebSocket.OPEN) socket.send(JSON.stringify(frame));
}

const tellVisibility = () => tell({ visible: !document.hidden });

function reconnect() {
  byId("offline").hidden = false;
  heardAt = Date.now();
  if (!wrapper) return;
  socket.onclose = null; // A dead socket reports its end late, and htmx would then drop the new one.
  wrapper.reconnect();
}

listen({
  "htmx:wsOpen": ({ detail }) => {
    [wrapper, socket, heardAt] = [detail.socketWrapper, detail.event.target, Date.now()];
    tellVisibility();
  },
  "htmx:wsAfterMessage": () => {
    heardAt = Date.now();
    if (!byId("offline").hidden) document.dispatchEvent(new Event("reconnected"));
    byId("offline").hidden = true;
    byId("console").dataset.live = "";
  },
  "htmx:wsClose": ({ detail }) => {
    heardAt = Date.now();
    if (detail.event.code === LOGGED_OUT) location.reload(); // The page itself says what to do.
    else byId("offline").hidden = false;
  },
  visibilitychange: tellVisibility,
});
onEachScreen(() => ([wrapper, socket, heardAt] = [null, null, Date.now()]));

addEventListener("offline", () => (byId("offline").hidden = false));
addEventListener("online", () => socket?.readyState === WebSocket.OPEN && reconnect());
setInterval(() => Date.now() - heardAt > SILENCE_MS && reconnect(), 5000);
htmx.config.wsReconnectDelay = (retries) => Math.min(5000, 250 * 2 ** retries);
