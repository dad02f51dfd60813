/**
 * An event of docs/history.md, with its times in milliseconds. `since` is `time` where the event has none.
 * @typedef {{seq: number, type: string, time: number, since: number, coordinate?: number[], start_coordinate?: number[], private?: boolean}
 *   & Partial<Record<"length" | "size" | "held_seconds" | "gone_seconds", number>>
 *   & Partial<Record<"action" | "via" | "keys" | "text" | "run" | "error" | "url" | "title" | "name" | "reason" | "outcome" | "note", string>>
 *   & Partial<Record<"how" | "by_name" | "damage" | "stuck_reason" | "cause", string>>} Entry
 *
 * @typedef {{type?: string[], after?: number, before?: number, since?: number, until?: number, last?: boolean, limit: number}} Query
 * @typedef {(query: Query) => Promise<Entry[]>} Read
 */

const page = 50;
const most = 5 * page;

/**
 * Every event of a takeover has the takeover's start as its `since`.
 * @param {Entry} entry
 */
export function beginningOf({ type, since, time }) {
  return type.startsWith("control.") ? time : since;
}

/**
 * Whether it is an action that changes nothing.
 * @param {Entry} entry
 */
export function isLook({ action = "" }) {
  return ["screenshot", "zoom", "cursor_position", "wait"].includes(action);
}

/** A stretch of the journal that slides along it, and so stays short however long that is. */
export class Excerpt {
  /** @type {Entry[]} */
  entries = [];
  /** Whether the journal has nothing before the excerpt, and nothing after it. */
  atStart = false;
  atEnd = false;
  #read;
  #changed;
  /** The time around which it was last loaded. */
  #centre = NaN;
  #wanted = NaN;
  /** @type {Promise<unknown>} */
  #queue = Promise.resolve();

  /**
   * @param {Read} read
   * @param {string[] | undefined} types undefined for all
   * @param {() => void} changed
   */
  constructor(read, types, changed) {
    this.#read = (/** @type {Partial<Query>} */ query) => read({ ...query, type: types, limit: page });
    this.#changed = changed;
  }

  /**
   * The last entry that had begun by then, if the excerpt reaches there.
   * @param {number} time
   */
  entryAt(time) {
    return this.covers(time) ? this.entries.findLast((entry) => beginningOf(entry) <= time) : undefined;
  }

  /** @param {number} time */
  covers(time) {
    const [first, last] = [this.entries[0], this.entries.at(-1)];
    return time === this.#centre || ((this.atStart || first?.time <= time) && (this.atEnd || time < Number(last?.time)));
  }

  /**
   * Slides to a time. Of those asked for while it loads, only the last counts.
   * @param {number} time
   */
  follow(time) {
    this.#wanted = time;
    return this.#inTurn(() => this.#reach(this.#wanted));
  }

  /**
   * Takes in a page of earlier or later entries, unless another call has done so meanwhile.
   * @param {number} direction
   */
  extend(direction) {
    const { entries } = this;
    return this.#inTurn(async () => entries === this.entries && this.#extend(direction));
  }

  /** Looks for new entries. A full excerpt only notes that there may be some, so that nothing being read is dropped. */
  refresh() {
    return this.#inTurn(async () => {
      if (!this.atEnd) return;
      if (this.entries.length + page <= most) return this.#append();
      this.atEnd = false;
      this.#changed();
    });
  }

  /**
   * The entry that follows or precedes another, or a time.
   * @param {Entry | number} from
   * @param {number} direction
   */
  beside(from, direction) {
    const isBeyond = (/** @type {Entry} */ entry) => direction * (typeof from === "number" ? beginningOf(entry) - from : entry.seq - from.seq) > 0;
    const nearest = () => (direction > 0 ? this.entries.find(isBeyond) : this.entries.findLast(isBeyond));
    return this.#inTurn(async () => {
      await this.#reach(typeof from === "number" ? from : from.time);
      if (!nearest()) await this.#extend(direction);
      return nearest();
    });
  }

  /**
   * @template T
   * @param {() => Promise<T>} task
   */
  #inTurn(task) {
    const done = this.#queue.then(task);
    this.#queue = done.catch(() => {}); // its caller is told
    return done;
  }

  /** @param {number} time */
  async #reach(time) {
    if (this.covers(time)) return;
    const earlier = await this.#read({ until: time, last: true });
    const later = await this.#read({ after: earlier.at(-1)?.seq });
    [this.entries, this.atStart, this.atEnd, this.#centre] = [[...earlier, ...later], earlier.length < page, later.length < page, time];
    this.#changed();
  }

  /** @param {number} direction */
  async #extend(direction) {
    if (this.entries.length === 0 || (direction > 0 ? this.atEnd : this.atStart)) return;
    await (direction > 0 ? this.#append() : this.#prepend());
  }

  async #append() {
    const later = await this.#read({ after: this.entries.at(-1)?.seq });
    const all = [...this.entries, ...later];
    this.atStart &&= all.length <= most;
    [this.entries, this.atEnd, this.#centre] = [all.slice(-most), later.length < page, NaN];
    this.#changed();
  }

  async #prepend() {
    const earlier = await this.#read({ before: this.entries[0].seq });
    const all = [...earlier, ...this.entries];
    this.atEnd &&= all.length <= most;
    [this.entries, this.atStart, this.#centre] = [all.slice(0, most), earlier.length < page, NaN];
    this.#changed();
  }
}
