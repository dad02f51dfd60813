import { now } from "../common/clock.js";
import { decode } from "./operations.js";

/** Applies one session's pictures, each once and after those it depends on. */
export class Pictures {
  #surface;
  #listener;
  #stopped = false;
  /** Every picture up to this one is applied. */
  #upTo = 0;
  /** @type {Set<number>} those applied beyond #upTo */
  #beyond = new Set();
  /** @type {Map<number, {after: number[], arrived: number, steps?: import("./operations.js").Step[]}>} */
  #waiting = new Map();

  /**
   * @param {import("./surface.js").Surface} surface
   * @param {{painted(seq: number, upTo: number, held: number): void, failed(error: unknown): void}} listener
   */
  constructor(surface, listener) {
    this.#surface = surface;
    this.#listener = listener;
  }

  /**
   * Decoding starts at once, even for a picture that must wait its turn.
   * @param {import("../link/protocol.js").Reader} reader just past the type byte
   */
  async receive(reader) {
    try {
      const seq = reader.u32();
      if (this.#applied(seq) || this.#waiting.has(seq)) return;
      const after = Array.from({ length: reader.u8() }, () => reader.u32());
      const arrived = now();
      this.#waiting.set(seq, { after, arrived });
      this.#waiting.set(seq, { after, arrived, steps: await decode(reader) });
      while (!this.#stopped && this.#applyOne());
    } catch (error) {
      this.#listener.failed(error);
    }
  }

  /** Keeps pictures still being decoded off a surface that the next session owns. */
  stop() {
    this.#stopped = true;
  }

  /** @param {number} seq */
  #applied(seq) {
    return seq <= this.#upTo || this.#beyond.has(seq);
  }

  #applyOne() {
    for (const [seq, { after, arrived, steps }] of this.#waiting) {
      if (!steps || !after.every((earlier) => this.#applied(earlier))) continue;
      for (const step of steps) step(this.#surface);
      this.#surface.present();
      this.#waiting.delete(seq);
      this.#beyond.add(seq);
      while (this.#beyond.delete(this.#upTo + 1)) this.#upTo++;
      this.#listener.painted(seq, this.#upTo, now() - arrived);
      return true;
    }
    return false;
  }
}
