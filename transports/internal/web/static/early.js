// Runs from the first packets of a screen's page, and opens its WebSocket while screen.js is on its way.
import { adoptToken } from "./common/api.js";
import { loadEmbedding, reloadOutdated } from "./common/build.js";
import { embedded } from "./common/frame.js";
import { beginHeadStart, headStart } from "./link/headstart.js";

adoptToken();
beginHeadStart();
if (embedded) {
  document.documentElement.style.opacity = "0"; // until embed.js has come, so that no bar shows and then goes
  loadEmbedding().catch(reloadOutdated);
}
headStart().then(async ({ call }) => {
  await call?.settled;
  // The page's own address may now lead to another build, or to a proxy's login.
  if (call?.socket.readyState === WebSocket.CLOSED && cameUnasked()) location.reload();
});
// A page from the browser's cache may name a script that an upgraded relay no longer has.
addEventListener("error", ({ target }) => target instanceof HTMLScriptElement && reloadOutdated(), { capture: true });

/** Whether the page came from the browser's cache without a request. */
function cameUnasked() {
  const [{ type, transferSize }] = /** @type {PerformanceNavigationTiming[]} */ (performance.getEntriesByType("navigation"));
  return type !== "reload" && transferSize === 0;
}
