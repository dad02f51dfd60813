// Runs from the first packets of a screen's page, and opens its WebSocket while screen.js is on its way.
import { adoptToken } from "./common/api.js";
import { reloadOutdated } from "./common/build.js";
import { beginHeadStart } from "./link/headstart.js";

adoptToken();
beginHeadStart();
// A page from the browser's history may name a script that an upgraded relay no longer has.
addEventListener("error", ({ target }) => target instanceof HTMLScriptElement && reloadOutdated(), { capture: true });
