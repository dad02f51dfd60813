import { root } from "../common/api.js";

const claimWait = 150;

/**
 * The name that makes this tab the same viewer after a reload, and so lets it
 * keep control. A duplicated tab inherits the storage, so a stored name is
 * used only if no open tab claims it.
 * @param {string} screen
 * @returns {Promise<string>}
 */
export async function viewerIdentity(screen) {
  const key = `screenrelay viewer ${root.pathname} ${screen}`;
  const tabs = new BroadcastChannel(key);
  const stored = sessionStorage.getItem(key);
  const identity = stored && !(await claimed(tabs, stored)) ? stored : randomName();
  sessionStorage.setItem(key, identity);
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
function randomName() {
  return crypto.getRandomValues(new Uint32Array(4)).join("-");
}
