// Shows a screen's recordings on a canvas, one S/frame at a time.
import { contextOf } from "../picture/surface.js";

/**
 * @typedef {"" | "gap" | "takeover" | "stale"} Absence
 * @typedef {{at: number, playing: boolean, waiting: boolean, absent: Absence, ended: boolean, problem: string}} State
 * @typedef {(path: string, options: {signal: AbortSignal}) => Promise<Response>} Request resolves with a refusal too, or throws a Refusal
 */

export class Projector {
  /** @type {State} */
  state = { at: 0, playing: false, waiting: false, absent: "", ended: false, problem: "" };
  #context;
  #request;
  #onChange;
  #task = new AbortController();
  #since = 0;

  /** @param {{canvas: HTMLCanvasElement, request: Request, onChange(): void}} parts */
  constructor({ canvas, request, onChange }) {
    this.#context = contextOf(canvas);
    this.#request = request;
    this.#onChange = onChange;
  }

  /** @param {number} at */
  async show(at) {
    await this.#load(at, this.#begin({ playing: false, waiting: true }));
  }

  /**
   * @param {number} at
   * @param {{speed?: number, skipStill?: boolean}} options
   */
  async play(at, { speed = 1 } = {}) {
    const [signal, began] = [this.#begin({ playing: true, waiting: true }), performance.now()];
    while (!signal.aborted && this.state.playing) {
      const next = at + (performance.now() - began) * speed;
      if (next > Date.now()) return this.#set({ playing: false, ended: true });
      await Promise.all([this.#load(next, signal), new Promise((resolve) => setTimeout(resolve, 100))]);
    }
  }

  pause() {
    this.#begin({ playing: false, waiting: false });
  }

  /** @param {number} direction */
  step(direction) {
    return this.show(direction < 0 ? this.#since - 1 : this.state.at + 1000);
  }

  /** @param {Partial<State>} change */
  #begin(change) {
    this.#task.abort();
    this.#task = new AbortController();
    this.#set({ ended: false, problem: "", ...change });
    return this.#task.signal;
  }

  /** @param {Partial<State>} change */
  #set(change) {
    this.state = { ...this.state, ...change };
    this.#onChange();
  }

  /**
   * @param {number} at
   * @param {AbortSignal} signal
   */
  async #load(at, signal) {
    const { canvas } = this.#context;
    try {
      const response = await this.#request(`frame?at=${new Date(at).toISOString()}`, { signal });
      if (!response.ok) throw Object.assign(new Error(), await response.json());
      const bitmap = await createImageBitmap(await response.blob());
      if (signal.aborted) return;
      Object.assign(canvas, { width: bitmap.width, height: bitmap.height });
      this.#context.drawImage(bitmap, 0, 0);
      this.#since = Date.parse(response.headers.get("Screenrelay-Shown-Since") ?? "");
      this.#set({ at, waiting: false, absent: "" });
    } catch (error) {
      if (signal.aborted) return;
      const { code, message } = /** @type {{code?: string, message: string}} */ (error);
      if (code !== "not_recorded") return this.#set({ playing: false, waiting: false, problem: message });
      this.#context.clearRect(0, 0, canvas.width, canvas.height);
      this.#since = at;
      this.#set({ at, waiting: false, absent: message.includes("takeover") ? "takeover" : "gap" });
    }
  }
}
