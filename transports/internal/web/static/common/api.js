// The relay's HTTP API, wherever a proxy has mounted it.
import { embedded, framed } from "./frame.js";
import { tabStorage } from "./storage.js";

/** The relay's root, to which each page knows its way. */
export const root = new URL(document.documentElement.dataset.root ?? "", location.href);

// Two relays may share an origin under different prefixes.
const tokenKey = `screenrelay token ${root.pathname}`;

/** A refusal by the relay, as opposed to a failure to reach it. */
export class Refusal extends Error {
  /**
   * @param {number} status
   * @param {string} message
   * @param {string} code
   */
  constructor(status, message, code = "") {
    super(message);
    this.status = status;
    this.code = code;
  }
}

/** @param {string} fragment */
export function tokenIn(fragment) {
  return new URLSearchParams(fragment).get("token");
}

export function storedToken() {
  return tabStorage.getItem(tokenKey) ?? "";
}

/** @param {string} token */
export function keepToken(token) {
  tabStorage.setItem(tokenKey, token);
}

/** Moves a link's token out of the address bar, where others could read it, into this tab's storage. An embedded page has neither. */
export function adoptToken() {
  addEventListener("hashchange", () => tokenIn(location.hash.slice(1)) && location.reload());
  const token = tokenIn(location.hash.slice(1));
  if (!token) return;
  keepToken(token);
  if (!embedded) history.replaceState(null, "", location.pathname + location.search);
}

/**
 * A link to one of the relay's pages that also works in a new tab.
 * @param {string} path
 */
export function linkTo(path) {
  return new URL(`${path}${framed ? "?wall" : ""}#${new URLSearchParams({ token: storedToken() })}`, root).href;
}

/** @param {string} screen */
export function screenPath(screen) {
  return `api/v1/screens/${encodeURIComponent(screen)}`;
}

/**
 * Sends by default a GET, or a POST when there is a body.
 * @param {string} path
 * @param {{timeout?: number, signal?: AbortSignal, body?: object, method?: string, token?: string}} options has a timeout or a signal
 */
export async function request(path, { timeout = 0, signal = AbortSignal.timeout(timeout), body, method = body ? "POST" : "GET", token = storedToken() }) {
  if (!token) throw new Refusal(401, "", "token_missing");
  const response = await fetch(new URL(path, root), {
    method,
    headers: { Authorization: `Bearer ${token}`, ...(body && { "Content-Type": "application/json" }) },
    body: JSON.stringify(body),
    cache: "no-store",
    signal,
  });
  if (response.ok) return response;
  // A proxy's error page is not JSON, so it surfaces as a failure to reach the relay.
  const { message, code } = await response.json();
  throw new Refusal(response.status, message, code);
}
