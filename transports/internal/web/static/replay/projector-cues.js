// Reads the stream of S/replay, which docs/protocol.md describes.
import { Refusal } from "../common/api.js";
import { now } from "../common/clock.js";
import { Reader } from "../link/protocol.js";

/**
 * @typedef {"" | "gap" | "takeover" | "stale"} Absence
 * @typedef {(path: string, options: {signal: AbortSignal}) => Promise<Response>} Request it sets no time limit
 *
 * @typedef {object} Cue one picture, or the lack of one, for a time of the playing
 * @property {number} start milliseconds of playing before it
 * @property {number} length
 * @property {number} at the recorded time at its start
 * @property {number} since when the picture appeared; 0 for the gap before all recordings
 * @property {number} next when it gave way; 0 if it has yet to
 * @property {Absence} absent
 * @property {boolean} exact
 * @property {Reader} operations
 */

/** @type {Absence[]} */
const absences = ["", "gap", "takeover", "stale"];
/** How much is read ahead of the playing. */
const bufferBytes = 8 << 20;
/** Above the largest screen in raw pixels. */
const maxCue = 256 << 20;
/** The relay sends something each second, so a link that is silent for this long is lost. */
const silence = 15000;

/** The link was lost, so asking again may help. */
export class LostLink extends Error {}

/** Times the bytes in the middle of cues, which only the link can hold up. */
class Meter {
  #bytes = 0;
  #milliseconds = 0;

  /**
   * @param {number} bytes
   * @param {number} milliseconds
   */
  add(bytes, milliseconds) {
    const kept = Math.exp(-milliseconds / 4000);
    this.#bytes = this.#bytes * kept + bytes;
    this.#milliseconds = this.#milliseconds * kept + milliseconds;
  }

  /** Bytes a second that the link can be trusted with. Until there is evidence, that is what fits 2 Mbit/s. */
  get rate() {
    const [priorBytes, priorMilliseconds, trust] = [25000, 100, 0.8];
    return Math.round((1000 * trust * (this.#bytes + priorBytes)) / (this.#milliseconds + priorMilliseconds));
  }
}

/** All of a page's streams share its link. */
export const meter = new Meter();

/**
 * @param {Request} request
 * @param {Record<string, string>} query
 * @param {AbortSignal} signal
 * @returns {ReadableStreamDefaultReader<Cue>}
 */
export function openCues(request, query, signal) {
  const body = new Body(request, `replay?${new URLSearchParams(query)}`, signal);
  /** @type {UnderlyingDefaultSource<Cue>} */
  const source = {
    async pull(queue) {
      const length = new Reader(await body.read(4, false)).u32();
      if (length > maxCue) throw new Error(`replay: a message claims ${length} bytes`);
      if (length === 0) queue.close();
      else queue.enqueue(readCue(new Reader(await body.read(length, true))));
    },
  };
  return new ReadableStream(source, { highWaterMark: bufferBytes, size: (cue) => 1024 + cue.operations.remaining }).getReader();
}

/**
 * @param {Reader} reader
 * @returns {Cue}
 */
function readCue(reader) {
  const [start, length, at, since, next] = [reader.u64(), reader.u32(), reader.u64(), reader.u64(), reader.u64()];
  return { start, length, at, since, next, absent: absences[reader.u8()] ?? "gap", exact: reader.u8() === 1, operations: reader };
}

/** An answer's bytes, in pieces of the lengths asked for. */
class Body {
  #ending = new AbortController();
  #chunks;
  #rest = new Uint8Array();

  /**
   * @param {Request} request
   * @param {string} path
   * @param {AbortSignal} signal
   */
  constructor(request, path, signal) {
    signal.addEventListener("abort", () => this.#ending.abort(), { once: true });
    this.#chunks = request(path, { signal: this.#ending.signal }).then(async (response) => {
      if (response.ok && response.body) return response.body.getReader();
      const { message, code } = await response.json();
      throw new Refusal(response.status, message, code);
    });
    this.#chunks.catch(() => {}); // read reports it
  }

  /**
   * @param {number} length
   * @param {boolean} timed the relay has written all of it already
   */
  async read(length, timed) {
    const whole = new Uint8Array(length);
    for (let filled = 0; filled < length; ) {
      if (this.#rest.length === 0) {
        const asked = now();
        this.#rest = await this.#nextChunk();
        if (timed) meter.add(this.#rest.length, now() - asked);
      }
      const part = this.#rest.subarray(0, length - filled);
      whole.set(part, filled);
      filled += part.length;
      this.#rest = this.#rest.subarray(part.length);
    }
    return whole.buffer;
  }

  async #nextChunk() {
    const timer = setTimeout(() => this.#ending.abort(), silence);
    try {
      const { value } = await (await this.#chunks).read();
      if (!value) throw new Error("the stream is cut short");
      return value;
    } catch (cause) {
      throw cause instanceof Refusal ? cause : new LostLink("the relay cannot be reached", { cause });
    } finally {
      clearTimeout(timer);
    }
  }
}
