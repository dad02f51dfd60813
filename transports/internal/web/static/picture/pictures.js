import { now } from "../common/clock.js";
import { decode } from "./operations.js";
import { Player } from "./video.js";

/** Applies one session's pictures, each once and after those it depends on. */
export class Pictures {
  #surface;
  #listener;
  #player = new Player();
  #stopped = false;
  /** Every picture up to this one is applied. */
  #upTo = 0;
  /** @type {Set<number>} those applied beyond #upTo */
  #beyond = new Set();
  /** @type {Set<number>} those that have come and are not applied */
  #received = new Set();
  /** @type {Set<{after: number[], proceed(value: void): void}>} */
  #waiting = new Set();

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
      if (this.#applied(seq) || this.#received.has(seq)) return;
      this.#received.add(seq);
      const after = Array.from({ length: reader.u8() }, () => reader.u32());
      if (after.some((earlier) => earlier >= seq)) throw new Error(`picture: ${seq} waits for one that is not earlier`);
      const arrived = now();
      const decoded = await decode(reader);
      await new Promise((proceed) => {
        this.#waiting.add({ after, proceed });
        this.#release();
      });
      const steps = await Promise.all(decoded.map((step) => ("inTurn" in step ? step.inTurn(this.#player) : step)));
      if (!this.#stopped) this.#apply(seq, steps, arrived);
    } catch (error) {
      this.#listener.failed(error);
    }
  }

  /** Keeps pictures still being decoded off a surface that the next session owns. */
  stop() {
    this.#stopped = true;
    this.#player.close();
  }

  /** @param {number} seq */
  #applied(seq) {
    return seq <= this.#upTo || this.#beyond.has(seq);
  }

  #release() {
    for (const waiter of this.#waiting) {
      if (this.#stopped || !waiter.after.every((earlier) => this.#applied(earlier))) continue;
      this.#waiting.delete(waiter);
      waiter.proceed();
    }
  }

  /**
   * @param {number} seq
   * @param {import("./operations.js").Step[]} steps
   * @param {number} arrived
   */
  #apply(seq, steps, arrived) {
    for (const step of steps) step(this.#surface);
    this.#surface.present();
    this.#received.delete(seq);
    this.#beyond.add(seq);
    while (this.#beyond.delete(this.#upTo + 1)) this.#upTo++;
    this.#listener.painted(seq, this.#upTo, now() - arrived);
    this.#release();
  }
}
