import { timeAfter, timeBefore } from "./outcome.js";

/**
 * @typedef {import("./journal.js").Entry} Entry
 * @typedef {Pick<import("./projector.js").Projector, "state" | "show" | "play" | "pause" | "step">} Projector
 * @typedef {"before" | "after" | "both"} Side
 */

export const speeds = [1, 2, 4, 8, 16];

/** Decides what the two projectors show. The second is only for an entry's "after" beside its "before". */
export class Player {
  speed = 1;
  skipStill = false;
  /** @type {Entry | null} the entry whose before and after are shown */
  chosen = null;
  /** @type {Side} */
  side = "before";
  /** Whether an entry opens on both its sides. */
  compares = false;
  /** The time that was last asked for. Once playing or stepping has moved on, it is NaN. */
  wanted = NaN;
  /** The chosen entry's times. The second is NaN until the relay has been asked. */
  times = { before: NaN, after: NaN };
  #main;
  #second;
  #archive;
  #changed;

  /**
   * @param {Projector} main
   * @param {Projector} second
   * @param {Parameters<typeof timeAfter>[1]} archive
   * @param {() => void} changed
   */
  constructor(main, second, archive, changed) {
    this.#main = main;
    this.#second = second;
    this.#archive = archive;
    this.#changed = changed;
  }

  /** Where the playhead is. While a picture loads, that is ahead of what shows. */
  get at() {
    return this.wanted || this.#main.state.at;
  }

  get playing() {
    return this.#main.state.playing;
  }

  /** @param {number} time */
  goTo(time) {
    this.chosen = null;
    this.#show(Math.round(time));
  }

  play(from = this.at) {
    [this.chosen, this.wanted] = [null, NaN];
    this.#main.play(from, { speed: this.speed, skipStill: this.skipStill });
  }

  toggle() {
    if (this.playing) this.#main.pause();
    else this.play();
  }

  /** @param {{speed?: number, skipStill?: boolean}} settings */
  set({ speed = this.speed, skipStill = this.skipStill }) {
    [this.speed, this.skipStill] = [speed, skipStill];
    if (this.playing) this.play();
    this.#changed();
  }

  /** @param {1 | -1} direction */
  step(direction) {
    [this.chosen, this.wanted] = [null, NaN];
    this.#main.step(direction);
  }

  /**
   * What an action was aimed at shows before it, and what anything else brought shows after.
   * @param {Entry} entry
   * @param {Side} side
   */
  async choose(entry, side = this.compares ? "both" : entry.type === "action" ? "before" : "after") {
    const times = { before: timeBefore(entry), after: NaN };
    [this.chosen, this.side, this.times] = [entry, side, times];
    if (side === "after") {
      this.wanted = entry.time;
      this.#main.pause();
    } else this.#show(times.before);
    if (side === "before") return;
    times.after = await timeAfter(entry, this.#archive);
    if (this.times !== times || !this.chosen) return;
    if (side === "after") this.#show(times.after);
    else this.#second.show(times.after);
  }

  /** Asks again for what the relay could not be reached for. */
  async retry() {
    if (this.chosen) await this.choose(this.chosen, this.side);
    else this.#show(this.at);
  }

  /** @param {number} time */
  #show(time) {
    this.wanted = time;
    this.#main.show(time);
  }
}
