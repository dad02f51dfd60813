// The binary arithmetic decoder of the text codec. It mirrors internal/glyph/coder.go.

const rates = Int32Array.of(112, 76, 58, 46, 38, 32, 28, 24, 21, 19, 17, 15, 13, 12, 11, 10);
const lengths = 32;
const learntBits = 7;

/** The odds for one kind of number. */
export function numbers() {
  return new Int16Array(lengths + (2 << learntBits));
}

export class ArithmeticDecoder {
  #bytes;
  #at = 0;
  // Unsigned 32-bit values, kept as signed ones because engines are quick at those.
  #low = 0;
  #high = -1;
  #value = 0;

  /** @param {Uint8Array} bytes */
  constructor(bytes) {
    this.#bytes = bytes;
    for (let i = 0; i < 4; i++) this.#shiftIn();
  }

  #shiftIn() {
    this.#value = (this.#value << 8) | (this.#at < this.#bytes.length ? this.#bytes[this.#at++] : 0);
  }

  /**
   * @param {Int16Array} odds
   * @param {number} context
   * @returns {number} 0 or 1
   */
  flag(odds, context) {
    let lean = odds[context] >> 4;
    const seen = odds[context] & 15;
    const middle = (this.#low + Math.imul((this.#high - this.#low) >>> 12, 2048 + lean)) | 0;
    const set = this.#value >>> 0 <= middle >>> 0 ? 1 : 0;
    if (set) {
      this.#high = middle;
      lean += ((2047 - lean) * rates[seen]) >> 8;
    } else {
      this.#low = (middle + 1) | 0;
      lean -= ((2047 + lean) * rates[seen]) >> 8;
    }
    odds[context] = (lean << 4) | Math.min(seen + 1, 15);
    while ((this.#low ^ this.#high) >>> 24 === 0) {
      this.#low <<= 8;
      this.#high = (this.#high << 8) | 0xff;
      this.#shiftIn();
    }
    return set;
  }

  /**
   * @param {Int16Array} odds
   * @param {number} bits
   * @param {number} [root] where in odds the tree starts
   */
  tree(odds, bits, root = 0) {
    let node = 1;
    for (let i = 0; i < bits; i++) node = (node << 1) | this.flag(odds, root + node);
    return node - (1 << bits);
  }

  /** @param {Int16Array} odds made by numbers */
  number(odds) {
    let bits = 0;
    while (this.flag(odds, bits)) if (++bits === lengths - 1) throw new Error("picture: a number in text is too long");
    if (bits <= learntBits) return (1 << bits) + this.tree(odds, bits, lengths + (1 << bits)) - 1;
    let value = 1;
    for (; bits > 0; bits--) value = (value << 1) | this.flag(odds, lengths);
    return value - 1;
  }

  /** @param {Int16Array} odds made by numbers */
  signed(odds) {
    const folded = this.number(odds);
    return (folded >> 1) ^ -(folded & 1);
  }
}
