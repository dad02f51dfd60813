// A click stays marked this long, by the viewer's own clock.
const linger = 900;
const mostMarks = 5;

/** Which clicks to mark while the replay plays. At speed, or with still parts skipped, a click may fall between two pictures. */
export class Trail {
  /** @type {{clock: number, at: number}[]} where the playhead has lately been */
  #passed = [];

  /**
   * @param {import("./journal.js").Entry[]} actions
   * @param {{at: number, playing: boolean}} state
   * @param {number} clock
   */
  marked(actions, { at, playing }, clock) {
    this.#passed = playing ? [...this.#passed.filter((sample) => clock - sample.clock < linger && sample.at <= at), { clock, at }] : [];
    const from = Math.min(this.#passed[0]?.at ?? at, at - linger);
    return actions.filter(({ coordinate, since, time }) => coordinate && since <= at && time >= from).slice(-mostMarks);
  }
}
