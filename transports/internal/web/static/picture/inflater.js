// Pixel data shorter than this travels uncompressed.
const bareLimit = 12;
const zlibHeader = 2;
// Deflate packs no tighter: 258 bytes in two bits.
const maxRatio = 1032;
const finalBlock = Uint8Array.of(3, 0);

/**
 * Inflates all the pieces of one picture together. Each ends on a byte boundary
 * and refers to nothing before it, so end to end they are one deflate stream,
 * and the cost of starting a DecompressionStream is paid once.
 */
export class Inflater {
  /** @type {Uint8Array[]} */
  #pieces = [];
  #plainLength = 0;
  #plain = new Uint8Array();

  /**
   * @param {Uint8Array} data
   * @param {number} plainLength
   * @returns {() => Uint8Array} the plain bytes, to be asked for after run
   */
  add(data, plainLength) {
    const fits = plainLength < bareLimit ? data.length === plainLength : plainLength <= maxRatio * data.length;
    if (!fits) throw new Error(`picture: ${data.length} bytes cannot hold ${plainLength} of pixels`);
    if (plainLength < bareLimit) return () => data;
    const start = this.#plainLength;
    this.#plainLength += plainLength;
    this.#pieces.push(data.subarray(zlibHeader));
    return () => this.#plain.subarray(start, start + plainLength);
  }

  async run() {
    if (this.#pieces.length === 0) return;
    const { readable, writable } = new DecompressionStream("deflate-raw");
    const writer = writable.getWriter();
    await Promise.all([writer.write(join([...this.#pieces, finalBlock])), writer.close(), this.#collect(readable)]).catch((cause) => {
      throw new Error(`picture: pixels do not inflate: ${cause.message}`, { cause });
    });
  }

  /** @param {ReadableStream<Uint8Array>} readable */
  async #collect(readable) {
    this.#plain = new Uint8Array(this.#plainLength);
    const reader = readable.getReader();
    let filled = 0;
    for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
      if (filled + chunk.value.length > this.#plainLength) throw new Error(`over ${this.#plainLength} bytes`);
      this.#plain.set(chunk.value, filled);
      filled += chunk.value.length;
    }
    if (filled !== this.#plainLength) throw new Error(`${filled} bytes, not ${this.#plainLength}`);
  }
}

/** @param {Uint8Array[]} parts */
function join(parts) {
  const whole = new Uint8Array(parts.reduce((sum, part) => sum + part.length, 0));
  let at = 0;
  for (const part of parts) {
    whole.set(part, at);
    at += part.length;
  }
  return whole;
}
