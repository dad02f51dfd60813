/** @typedef {import("./journal.js").Entry} Entry */

const page = 1000;

/** The events that begin each kind of spell, and those that end it. A relay that starts again says only that the screen is live. */
const spells = {
  help: { begins: ["help.requested"], ends: ["help.ended"] },
  stuck: { begins: ["activity.stuck"], ends: ["activity.resumed", "screen.live", "desktop.stopped"] },
  takeover: { begins: ["control.taken", "control.locked_out"], ends: ["control.returned"] },
  stale: { begins: ["screen.stale"], ends: ["screen.live"] },
  stopped: { begins: ["desktop.stopped"], ends: ["desktop.started", "screen.live"] },
};
const type = [...new Set(Object.values(spells).flatMap(({ begins, ends }) => [...begins, ...ends]))];

/**
 * @typedef {keyof typeof spells} Kind
 * @typedef {{start: number, end: number, entry: Entry}} Spell ends at Infinity while it lasts
 */

/** The spells of the whole journal. Unlike actions they are few, so the page keeps them all. */
export class Landmarks {
  /** @type {Record<Kind, Spell[]>} */
  spells = { help: [], stuck: [], takeover: [], stale: [], stopped: [] };
  #read;
  #after = 0;

  /** @param {import("./journal.js").Read} read */
  constructor(read) {
    this.#read = read;
  }

  async refresh() {
    let entries;
    do {
      entries = await this.#read({ type, after: this.#after, limit: page });
      for (const entry of entries) this.#add(entry);
    } while (entries.length === page);
  }

  /**
   * @param {Kind} kind
   * @param {number} time
   */
  at(kind, time) {
    return this.spells[kind].findLast(({ start, end }) => start <= time && time <= end);
  }

  /** @param {Entry} entry */
  #add(entry) {
    this.#after = entry.seq;
    for (const [kind, { begins, ends }] of Object.entries(spells)) {
      const found = this.spells[/** @type {Kind} */ (kind)];
      const [last, beginning] = [found.at(-1), begins.includes(entry.type)];
      if (last?.end === Infinity && (beginning || ends.includes(entry.type))) last.end = entry.time;
      if (beginning) found.push({ start: entry.since, end: Infinity, entry });
    }
  }
}
