// Where a page keeps things. All of a relay's frames in one page share the browser's storage, or are denied it,
// so an embedded page keeps its own in memory.
import { embedded } from "./frame.js";

/** @typedef {Pick<Storage, "getItem" | "setItem" | "removeItem">} Store */

/**
 * @param {"sessionStorage" | "localStorage"} name
 * @returns {Store | null} null if the browser denies it
 */
export function browserStorage(name) {
  try {
    return window[name];
  } catch {
    return null;
  }
}

/**
 * A page's scripts are bundled apart, so they meet on the window.
 * @type {Map<string, string>}
 */
const remembered = Reflect.get(window, "remembered") ?? new Map();
Reflect.set(window, "remembered", remembered);

/** @type {Store} */
const memory = {
  getItem: (key) => remembered.get(key) ?? null,
  setItem: (key, value) => remembered.set(key, value),
  removeItem: (key) => remembered.delete(key),
};

export const tabStorage = (!embedded && browserStorage("sessionStorage")) || memory;
export const deviceStorage = (!embedded && browserStorage("localStorage")) || memory;
