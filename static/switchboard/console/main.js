import { sendOnEnter } from "../shared.js";
import "./alerts.js";
import "./canned.js";
import "./composer.js";
import "./connection.js";
import "./dialogs.js";
import "./keys.js";
import "./panes.js";
import "./preferences.js";
import "./requests.js";

sendOnEnter();
