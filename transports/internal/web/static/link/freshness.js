// Decides whether the picture is live, which it is while all that is painted is known to have matched the screen under 2 s ago.

// Six heartbeats: two losses in a row at a 150 ms round trip stay well inside.
export const silenceLimit = 1600;
// 2 s, less the interval at which the page asks.
export const ageLimit = 1900;
// The one hop that has used up this much of the limit is named as the cause.
const blameFrom = 1000;
// The clocks of two machines may drift apart, by far less than this.
const drift = 0.001;

/** @typedef {{cause: import("../common/words.js").Cause | null, age: number}} Verdict */

/** One session's evidence. All times are milliseconds on the viewer's clock. */
export class Freshness {
  /** When the relay last sent anything. */
  heardAt;
  /** When the picture was last known to be the true one. */
  provedAt = -Infinity;
  /** The newest heartbeat's stamp, on the relay's clock. */
  beat = -1;
  /** @type {import("./protocol.js").Heartbeat["upstream"]} */
  #upstream = "live";
  #confirmedAge = 0;
  #offset = -Infinity;
  #painted = 0;
  /** @type {{picture: number, provedAt: number}[]} */
  #unpainted = [];

  /** @param {number} now */
  constructor(now) {
    this.heardAt = now;
  }

  /** Whether a whole picture has been painted in this session. */
  get established() {
    return this.provedAt > -Infinity;
  }

  /**
   * The relay's clock starts with the session, and so after the call. That dates heartbeats until one echoes a pulse.
   * @param {number} time
   */
  calledAt(time) {
    this.#offset = time;
  }

  /** @param {import("./protocol.js").Heartbeat} heartbeat */
  heartbeat({ beat, upstream, confirmedAge, picture, age, echo }) {
    if (beat <= this.beat) return;
    // A heartbeat is dated by when it left, so that time spent in a queue counts against it.
    this.#offset = Math.max(this.#offset - (beat - this.beat) * drift, echo ? echo - beat : -Infinity);
    this.beat = beat;
    this.#upstream = upstream;
    this.#confirmedAge = confirmedAge;
    this.#unpainted.push({ picture, provedAt: beat + this.#offset - age });
    this.painted(this.#painted);
  }

  /** @param {number} seq every picture up to this one is on the canvas */
  painted(seq) {
    this.#painted = seq;
    while (this.#unpainted.length > 0 && this.#unpainted[0].picture <= seq) {
      const [{ provedAt }] = this.#unpainted.splice(0, 1);
      this.provedAt = Math.max(this.provedAt, provedAt);
    }
  }

  /**
   * @param {number} now
   * @returns {Verdict["cause"]} null when the picture is live
   */
  cause(now) {
    if (now - this.heardAt > silenceLimit) return "link";
    if (this.#upstream !== "live") return this.#upstream;
    if (now - this.provedAt <= ageLimit) return null;
    if (now - this.heardAt > blameFrom) return "link";
    return this.#confirmedAge > blameFrom ? "stale" : "behind";
  }
}
