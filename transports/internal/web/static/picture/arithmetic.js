// The binary arithmetic decoder of the text codec. It mirrors internal/codec/glyph/coder.go.

const rates = Int32Array.of(112, 76, 58, 46, 38, 32, 28, 24, 21, 19, 17, 15, 13, 12, 11, 10);
const lengths = 32;
const learntBits = 7;
const [lowAt, highAt, valueAt] = [0, 1, 2];
const signBit = 1 << 31;
// The encoder leaves out this many zeros at the end.
const padding = 3;

/** The probabilities for one kind of number. */
export function numberModel() {
  return new Int16Array(lengths + (2 << learntBits));
}

export class ArithmeticDecoder {
  #bytes;
  #at = 0;
  // Unsigned 32-bit values. Plain fields would box them: a browser's small integers have 31 bits.
  #registers = Int32Array.of(0, -1, 0);

  /** @param {Uint8Array} bytes */
  constructor(bytes) {
    this.#bytes = bytes;
    for (let i = 0; i < 4; i++) this.#shiftIn();
  }

  #shiftIn() {
    const at = this.#at++;
    if (at >= this.#bytes.length + padding) throw new Error("picture: text is cut short");
    this.#registers[valueAt] = (this.#registers[valueAt] << 8) | (at < this.#bytes.length ? this.#bytes[at] : 0);
  }

  /** Damaged data seldom ends on its last byte, so this serves as a checksum. */
  end() {
    if (this.#at !== this.#bytes.length + padding) throw new Error("picture: text has bytes left over");
  }

  /**
   * @param {Int16Array} model
   * @param {number} context
   * @returns {number} 0 or 1
   */
  flag(model, context) {
    // Locals, because a page's first picture is decoded before the engine has optimised anything.
    let low = this.#registers[lowAt];
    let high = this.#registers[highAt];
    const state = model[context];
    const seen = state & 15;
    let bias = state >> 4;
    const middle = (low + Math.imul((high - low) >>> 12, 2048 + bias)) | 0;
    const set = (this.#registers[valueAt] ^ signBit) <= (middle ^ signBit) ? 1 : 0;
    if (set) {
      high = middle;
      bias += ((2047 - bias) * rates[seen]) >> 8;
    } else {
      low = (middle + 1) | 0;
      bias -= ((2047 + bias) * rates[seen]) >> 8;
    }
    model[context] = (bias << 4) | (seen < 15 ? seen + 1 : 15);
    while ((low ^ high) >>> 24 === 0) {
      low <<= 8;
      high = (high << 8) | 0xff;
      this.#shiftIn();
    }
    this.#registers[lowAt] = low;
    this.#registers[highAt] = high;
    return set;
  }

  /**
   * @param {Int16Array} model
   * @param {number} bits
   * @param {number} [root] where in model the tree starts
   */
  tree(model, bits, root = 0) {
    let node = 1;
    for (let i = 0; i < bits; i++) node = (node << 1) | this.flag(model, root + node);
    return node - (1 << bits);
  }

  /** @param {Int16Array} model */
  number(model) {
    let bits = 0;
    while (this.flag(model, bits)) if (++bits === lengths - 1) throw new Error("picture: a number in text is too long");
    if (bits <= learntBits) return (1 << bits) + this.tree(model, bits, lengths + (1 << bits)) - 1;
    let value = 1;
    for (; bits > 0; bits--) value = (value << 1) | this.flag(model, lengths);
    return value - 1;
  }

  /**
   * @param {Int16Array} model
   * @param {number} limit
   */
  below(model, limit) {
    const value = this.number(model);
    if (value >= limit) throw new Error(`picture: a number in text is ${value}, and must be below ${limit}`);
    return value;
  }

  /** @param {Int16Array} model */
  signed(model) {
    const folded = this.number(model);
    return (folded >> 1) ^ -(folded & 1);
  }
}
