// Decides whether the picture is live. It is only when the screen answers the
// relay, the relay's heartbeats arrive, and what they announce has been painted.

// Six heartbeats: two losses in a row at a 150 ms round trip stay well inside.
export const silenceLimit = 1600;
const lagLimit = 2500;
// The clocks of two machines may drift apart, by far less than this.
const drift = 0.001;

/** @typedef {{cause: import("../common/words.js").Cause | null, age: number}} Verdict */

/** One session's evidence. All times are milliseconds on the viewer's clock. */
export class Freshness {
  /** When the relay last sent anything. */
  heardAt;
  /** When the picture was last known to be the true one. */
  trueAt = -Infinity;
  /** The newest heartbeat's stamp, on the relay's clock. */
  beat = -1;
  /** @type {import("./protocol.js").Heartbeat["upstream"]} */
  #upstream = "live";
  #caughtUpAt = -Infinity;
  #offset = -Infinity;
  #painted = 0;
  /** @type {{picture: number, sentUpTo: number, confirmedAt: number}[]} */
  #promises = [];

  /** @param {number} now */
  constructor(now) {
    this.heardAt = now;
  }

  /** Whether a whole picture has been painted in this session. */
  get established() {
    return this.#caughtUpAt > -Infinity;
  }

  /** @param {import("./protocol.js").Heartbeat} heartbeat */
  heartbeat({ beat, upstream, confirmedAge, picture, unsentAge, echo }) {
    if (beat <= this.beat) return;
    // A heartbeat is dated by when it left, so that time spent in a queue counts against it.
    this.#offset = Math.max(this.#offset - (beat - this.beat) * drift, echo ? echo - beat : -Infinity);
    this.beat = beat;
    this.#upstream = upstream;
    const left = beat + this.#offset;
    this.#promises.push({ picture, sentUpTo: left - unsentAge, confirmedAt: left - confirmedAge });
    this.painted(this.#painted);
  }

  /** @param {number} seq every picture up to this one is on the canvas */
  painted(seq) {
    this.#painted = seq;
    while (this.#promises.length > 0 && this.#promises[0].picture <= seq) {
      const [{ sentUpTo, confirmedAt }] = this.#promises.splice(0, 1);
      this.#caughtUpAt = Math.max(this.#caughtUpAt, sentUpTo);
      this.trueAt = Math.max(this.trueAt, Math.min(sentUpTo, confirmedAt));
    }
  }

  /**
   * @param {number} now
   * @returns {Verdict["cause"]} null when the picture is live
   */
  cause(now) {
    if (now - this.heardAt > silenceLimit) return "link";
    if (this.#upstream !== "live") return this.#upstream;
    return now - this.#caughtUpAt > lagLimit ? "behind" : null;
  }
}
