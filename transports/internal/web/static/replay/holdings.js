/** @typedef {import("./time.js").Span} Span */

// A recording reaches the disk a little late, so each look goes this far back before the last.
const overlap = 30000;

/** What the relay has of a screen as a whole. It grows while the page is open. */
export class Holdings {
  /** The relay's clock at the last look, and 0 before the first. */
  now = 0;
  recording = false;
  /** @type {Span | null} the extent of the journal and the recordings */
  kept = null;
  /** @type {Span | null} from the first picture to the last */
  recorded = null;
  /** @type {import("./archive.js").Takeover[]} as of the first look. The audit log has some that are older than the journal. */
  takeovers = [];
  #archive;

  /** @param {Pick<import("./archive.js").Archive, "survey">} archive */
  constructor(archive) {
    this.#archive = archive;
  }

  /** The last moment that there is anything to show of. */
  get latest() {
    return this.recording && this.recorded ? this.recorded.end - 1 : (this.kept?.end ?? this.now);
  }

  async refresh() {
    const { now, recording, kept, recorded, takeovers } = await this.#archive.survey(this.now ? { start: this.now - overlap } : {}, 1);
    if (!this.now) this.takeovers = takeovers;
    [this.now, this.recording, this.kept] = [now, recording, kept];
    const last = recorded.at(-1);
    if (last) this.recorded = { start: Math.max(this.recorded?.start ?? recorded[0].start, kept?.start ?? 0), end: last.end };
  }
}
