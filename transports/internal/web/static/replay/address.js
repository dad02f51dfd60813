// The moment in the page's address.
import { adoptToken, tokenIn } from "../common/api.js";
import { toISO } from "./time.js";

// Safari refuses a page that changes its address too often.
const rest = 400;

/** @param {string} fragment */
export function momentIn(fragment) {
  return new URLSearchParams(fragment).get("at");
}

/**
 * A link to a moment. It has no token, so it can be passed around.
 * @param {number} time
 */
export function linkToMoment(time) {
  return new URL(`#at=${toISO(time)}`, location.href).href;
}

/** @param {string} text */
export function writeMoment(text) {
  history.replaceState(null, "", `#${new URLSearchParams({ at: text })}`.replaceAll("%3A", ":"));
}

export class Address {
  #timer = 0;
  #kept = NaN;

  /** @param {(text: string) => void} changed the person has put another moment in the address */
  constructor(changed) {
    const { moment } = this;
    adoptToken();
    if (moment !== null) writeMoment(moment);
    addEventListener("hashchange", ({ newURL }) => {
      clearTimeout(this.#timer);
      const fragment = new URL(newURL).hash.slice(1);
      const text = momentIn(fragment);
      if (text !== null && !tokenIn(fragment)) changed(text); // a token reloads the page
    });
  }

  get moment() {
    return momentIn(location.hash.slice(1));
  }

  /**
   * Keeps the place for a reload.
   * @param {number} time
   */
  keep(time) {
    if (time === this.#kept) return;
    this.#kept = time;
    clearTimeout(this.#timer);
    const { hash } = location;
    this.#timer = setTimeout(() => location.hash === hash && writeMoment(toISO(time)), rest);
  }
}
