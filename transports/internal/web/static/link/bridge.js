import { ageLimit } from "./freshness.js";
import { presses } from "./session.js";

/** These are about one session, and the next is told them anew. */
const ofOneSession = new Set(["display", "hide", "show"]);

/** @typedef {Parameters<import("./session.js").Session["send"]>[0]} Event */

/** Spans the gap between a session that the page ends on purpose and the next. Input waits for that one. */
export class Bridge {
  /** @type {Event[] | null} null unless input must wait */
  #held = null;
  #complain;

  /** @param {(problem: string) => void} complain */
  constructor(complain) {
    this.#complain = complain;
  }

  get holding() {
    return Boolean(this.#held?.length);
  }

  /**
   * The last session's proof keeps the picture live until it is as old as any may be.
   * @param {import("./freshness.js").Verdict["cause"]} cause
   * @param {number} age
   */
  covers(cause, age) {
    return (cause === "link" || cause === "behind") && age <= ageLimit;
  }

  open() {
    this.#held ??= [];
  }

  /**
   * @param {Event} event
   * @returns {boolean} whether it waits
   */
  hold(event) {
    return !ofOneSession.has(event.do) && Boolean(this.#held?.push(event));
  }

  /** @param {import("./session.js").Session | null} session that takes what has waited; without one it is dropped */
  release(session) {
    const held = this.#held ?? [];
    this.#held = null;
    if (session) held.forEach((event) => session.send(event));
    else if (held.some((event) => presses.has(event.do) || event.do === "takeover" || event.do === "handback")) {
      this.#complain("Not sent: your last keys or clicks came while the connection was being changed.");
    }
  }
}
