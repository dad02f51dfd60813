import { root, storedToken } from "../common/api.js";
import { embedded, query } from "../common/frame.js";
import { browserStorage } from "../common/storage.js";

const claimWait = 150;

/**
 * The name that makes this tab the same viewer after a reload, and so lets it
 * keep control; a new tab takes that of a holder who has gone. A duplicated tab
 * inherits the storage, so a stored name is used only if no open tab claims it.
 * An embedded page's host may give the name.
 * @param {string} screen
 * @param {import("./seat.js").Kept | null} seat
 * @returns {Promise<string>}
 */
export async function viewerIdentity(screen, seat) {
  const given = embedded && query.get("viewer");
  const storage = browserStorage("sessionStorage");
  if (given || !storage) return given || randomName();
  const key = `screenrelay viewer ${root.pathname} ${screen}`;
  const tabs = new BroadcastChannel(key);
  // The seat's own token serves no other viewer, so all tabs that use it are that one.
  const bound = seat?.token === storedToken();
  const stored = bound ? seat.viewer : (storage.getItem(key) ?? seat?.viewer);
  const identity = stored && (bound || !(await claimed(tabs, stored))) ? stored : randomName();
  storage.setItem(key, identity);
  tabs.onmessage = ({ data }) => data.ask === identity && tabs.postMessage({ claim: identity });
  return identity;
}

/**
 * @param {BroadcastChannel} tabs
 * @param {string} identity
 * @returns {Promise<boolean>}
 */
function claimed(tabs, identity) {
  return new Promise((resolve) => {
    tabs.onmessage = ({ data }) => data.claim === identity && resolve(true);
    tabs.postMessage({ ask: identity });
    setTimeout(resolve, claimWait, false);
  });
}

// crypto.randomUUID is missing over plain HTTP.
export function randomName() {
  return crypto.getRandomValues(new Uint32Array(4)).join("-");
}
