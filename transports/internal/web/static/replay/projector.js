// Shows a screen's recordings on a canvas.
import { build } from "../common/build.js";
import { now } from "../common/clock.js";
import { decode } from "../picture/operations.js";
import { opaque, Surface } from "../picture/surface.js";
import { LostLink, meter, openCues } from "./projector-cues.js";

/**
 * @typedef {import("./projector-cues.js").Absence} Absence
 * @typedef {import("./projector-cues.js").Cue} Cue
 * @typedef {import("./projector-cues.js").Request} Request
 * @typedef {Cue & {steps: Awaited<ReturnType<typeof decode>>}} Decoded
 * @typedef {{speed: number, skipStill: boolean}} Pace
 *
 * @typedef {object} State
 * @property {number} at the time of what the canvas shows; 0 before the first picture
 * @property {boolean} playing
 * @property {boolean} waiting for a picture that is due
 * @property {Absence} absent why the canvas is black, if it is
 * @property {boolean} exact no photo is coarser than it was recorded
 * @property {boolean} ended there is no later picture yet
 * @property {string} problem why the last call failed, if it did
 * @property {unknown} [error] the same, as it was thrown
 */

// In milliseconds.
const tick = 100;
/** A cue that is later than this makes the playing wait, and is not caught up with. */
const lateness = 150;
/** How long a picture that is on its way may hold up a newer wish. */
const landing = 600;
/** After this much waiting, a link that has become slower is asked for less. */
const hunger = 1500;
const retries = [200, 1000, 3000];

/**
 * @param {number} milliseconds
 * @returns {Promise<undefined>}
 */
const sleep = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

export class Projector {
  /** @type {State} */
  state = { at: 0, playing: false, waiting: false, absent: "", exact: true, ended: false, problem: "" };
  #surface;
  #request;
  #onChange;
  /** Of the one stream that may paint. */
  #task = new AbortController();
  /** Counts the calls that void all earlier ones. */
  #wish = 0;
  /** @type {Promise<unknown>} settles when the picture last asked for is shown, or never will be */
  #landed = Promise.resolve();
  /** @type {Pick<Cue, "since" | "next"> | undefined} of the picture on the canvas */
  #shown;
  /** The canvas has its pixels from an earlier stream. */
  #inherited = false;

  /** @param {{canvas: HTMLCanvasElement, request: Request, onChange(): void}} parts */
  constructor({ canvas, request, onChange }) {
    this.#surface = new Surface(canvas, { resized() {}, cursor() {} });
    this.#request = request;
    this.#onChange = onChange;
  }

  /**
   * Pauses on the picture of a time. It resolves once that is shown, when its photos may still have to become exact.
   * A picture that is on its way lands first, or someone who scrubs would see none.
   * @param {number} at
   */
  async show(at) {
    const wish = ++this.#wish;
    if (this.state.playing) this.#task.abort();
    this.#set({ playing: false, waiting: true });
    const show = async () => {
      if (wish === this.#wish) await this.#hold(() => at, at);
    };
    await (this.#landed = Promise.race([this.#landed, sleep(landing)]).then(show));
  }

  /**
   * Pauses on the next or the previous picture. Quick calls add up.
   * @param {number} direction
   */
  async step(direction) {
    const wish = this.#wish;
    if (this.state.playing) this.#begin({});
    const step = async () => {
      if (wish === this.#wish && direction > 0 && this.#shown?.next === 0) await this.#hold(() => this.state.at, this.state.at); // one may have come
      if (wish !== this.#wish || !this.#shown) return;
      const edge = direction > 0 ? this.#shown.next : this.#shown.since;
      const at = direction > 0 ? edge : edge - 1;
      if (edge > 0) await this.#hold((cue) => cue.since || at, at);
      else this.#set({ ended: direction > 0 });
    };
    await (this.#landed = this.#landed.then(step));
  }

  /**
   * @param {number} at
   * @param {Partial<Pace>} pace
   */
  play(at, { speed = 1, skipStill = false } = {}) {
    this.#wish++;
    const signal = this.#begin({ playing: true, waiting: true });
    this.#playOn(at, { speed, skipStill }, signal).then(
      () => this.#settle({ ended: true }),
      (error) => this.#fail(error, signal),
    );
  }

  pause() {
    if (!this.state.playing) return;
    this.#wish++;
    this.#settle({});
  }

  /**
   * Stops playing, and makes the picture exact.
   * @param {Partial<State>} change
   */
  #settle(change) {
    const { at, exact } = this.state;
    if (exact) this.#begin(change);
    else void this.#hold(() => at, at, { ...change, waiting: false });
  }

  /**
   * Ends the stream that was painting.
   * @param {Partial<State>} change
   */
  #begin(change) {
    this.#task.abort();
    const { signal } = (this.#task = new AbortController());
    this.#set({ playing: false, waiting: false, ended: false, problem: "", error: undefined, ...change });
    return signal;
  }

  /** @param {Partial<State>} change */
  #set(change) {
    this.state = { ...this.state, ...change };
    this.#onChange();
  }

  /**
   * @param {unknown} error
   * @param {AbortSignal} signal
   */
  #fail(error, signal) {
    if (!signal.aborted) this.#begin({ error, problem: `The recording cannot be shown: ${/** @type {Error} */ (error).message || "it was refused"}.` });
  }

  /**
   * @param {number} at
   * @param {Record<string, string>} query
   * @param {AbortSignal} signal
   * @returns {() => Promise<Decoded | undefined>} gives the next cue, and throws once the signal has ended the stream
   */
  #open(at, query, signal) {
    signal.throwIfAborted();
    this.#inherited = true;
    const cues = openCues(this.#request, { at: new Date(at).toISOString(), rate: String(meter.rate), build, ...query }, signal);
    return async () => {
      const { value: cue } = await cues.read();
      const decoded = cue && { ...cue, steps: await decode(cue.operations) };
      signal.throwIfAborted();
      return decoded;
    };
  }

  /**
   * Resolves at the first picture, and goes on until that is exact.
   * @param {(cue: Cue) => number} timeOf the time to tell for it
   * @param {number} at
   * @param {Partial<State>} change
   * @returns {Promise<void>}
   */
  #hold(timeOf, at, change = { waiting: true }) {
    const [signal, wish] = [this.#begin(change), this.#wish];
    return new Promise((landed) => {
      const refine = async () => {
        const next = this.#open(at, { hold: "1" }, signal);
        for (let cue = await next(); cue; cue = await next()) {
          this.#paint(cue, { at: timeOf(cue), waiting: wish !== this.#wish });
          landed();
        }
      };
      void refine().catch((error) => this.#fail(error, signal)).then(landed);
    });
  }

  /**
   * Plays to the end, over as many streams as the link makes it take.
   * @param {number} at
   * @param {Pace} pace
   * @param {AbortSignal} signal
   */
  async #playOn(at, pace, signal) {
    for (let failures = 0, ended = false; !ended; ) {
      const [stream, before] = [new AbortController(), this.#shown];
      signal.throwIfAborted();
      signal.addEventListener("abort", () => stream.abort(), { signal: stream.signal });
      try {
        ended = await this.#playStream(at, pace, stream.signal);
      } catch (error) {
        if (this.#shown !== before) failures = 0;
        if (signal.aborted || !(error instanceof LostLink) || failures === retries.length) throw error;
        this.#set({ waiting: true });
        await sleep(retries[failures++]);
      } finally {
        stream.abort();
      }
      if (this.#shown !== before) at = this.state.at;
    }
    signal.throwIfAborted();
  }

  /**
   * @param {number} at
   * @param {Pace} pace
   * @param {AbortSignal} signal
   * @returns {Promise<boolean>} false if it should be asked for again, at a lower rate
   */
  async #playStream(at, { speed, skipStill }, signal) {
    const { rate } = meter;
    const next = this.#open(at, { speed: String(speed), skip_still: String(skipStill) }, signal);
    let cue = await next();
    for (let origin = now(), waited = 0; cue; ) {
      const late = now() - origin - cue.start;
      if (late > lateness) [origin, waited] = [origin + late, waited + late];
      this.#paint(cue, { at: cue.at, waiting: false });
      if (waited > hunger && meter.rate < 0.7 * rate) return false;
      const coming = next();
      coming.catch(() => {}); // it is awaited below
      await this.#dwell(cue, origin + cue.start, speed, signal);
      const timer = setTimeout(() => signal.aborted || this.#set({ waiting: true }), lateness);
      cue = await coming.finally(() => clearTimeout(timer));
      signal.throwIfAborted();
    }
    return true;
  }

  /**
   * Lets a cue's time pass. The clock stops short of any change that the canvas does not show.
   * @param {Cue} cue
   * @param {number} began
   * @param {number} speed
   * @param {AbortSignal} signal
   */
  async #dwell(cue, began, speed, signal) {
    for (let left = began + cue.length - now(); left > 0; left = began + cue.length - now()) {
      await sleep(Math.min(left, tick));
      signal.throwIfAborted();
      const at = Math.min(cue.at + Math.floor(Math.min(now() - began, cue.length) * speed), cue.next - 1);
      if (left > tick && at > this.state.at) this.#set({ at });
    }
  }

  /**
   * @param {Decoded} cue
   * @param {Partial<State>} change
   */
  #paint({ since, next, absent, exact, steps }, change) {
    const surface = this.#surface;
    for (const step of steps) {
      if ("inTurn" in step) throw new Error("replay: it holds video");
      step(surface);
    }
    if (absent && !this.state.absent) {
      const all = surface.clip({ x: 0, y: 0, width: Infinity, height: Infinity });
      surface.paintRows(all, (pixels, at) => pixels.fill(opaque(0, 0, 0), at, at + all.width));
    }
    // A new stream begins with coarse photos, which must not replace better ones of the same picture.
    this.#inherited &&= since === this.#shown?.since && !this.state.absent && !exact;
    if (this.#inherited) surface.withhold();
    else surface.present();
    this.#shown = { since, next };
    this.#set({ ...change, absent, exact: this.#inherited ? this.state.exact : exact });
  }
}
