// Seeded mutations that know where a message's fields are.

const edges = [0, 1, 2, 5, 6, 11, 12, 48, 49, 63, 64, 127, 128, 255, 256, 2047, 2048, 8192, 8193, 0x3fff, 0x7fff, 0xffff, 2 ** 24, 2 ** 29, 2 ** 31, 2 ** 32 - 1];

/** @param {ArrayLike<number>[]} parts */
export function join(parts) {
  const whole = new Uint8Array(parts.reduce((sum, part) => sum + part.length, 0));
  parts.reduce((at, part) => (whole.set(part, at), at + part.length), 0);
  return whole;
}

export function bigEndian(value, size) {
  return Array.from({ length: size }, (_, i) => Math.floor(value / 256 ** (size - 1 - i)) & 0xff);
}

export class Damager {
  #state;

  constructor(seed) {
    this.#state = Math.imul(seed, 0x9e3779b1) | 1;
  }

  /** A number from 0 to limit − 1, by xorshift. */
  below(limit) {
    this.#state ^= this.#state << 13;
    this.#state ^= this.#state >>> 17;
    this.#state ^= this.#state << 5;
    return Math.floor(((this.#state >>> 0) / 2 ** 32) * limit);
  }

  pick(choices) {
    return choices[this.below(choices.length)];
  }

  /**
   * Returns a copy with one flaw, or sometimes more.
   * @param {Uint8Array} bytes
   * @param {(bytes: Uint8Array) => {fields: import("./layout.js").Field[], payloads?: import("./layout.js").Payload[]}} parse
   */
  damage(bytes, parse) {
    do {
      const { fields, payloads = [] } = parse(bytes);
      const [copy, kind] = [bytes.slice(), this.below(10)];
      if (kind < 4 && payloads.length > 0) bytes = this.#payload(copy, this.pick(payloads));
      else if (kind < 9 && fields.length > 0) bytes = this.#field(copy, this.pick(fields));
      else bytes = this.#bytes(copy);
    } while (this.below(4) === 0);
    return bytes;
  }

  #field(bytes, { at, size }) {
    if (at + size > bytes.length) return bytes;
    const old = bytes.subarray(at, at + size).reduce((value, byte) => 256 * value + byte, 0);
    bytes.set(bigEndian(this.pick([this.pick(edges), old + this.below(5) - 2, this.below(2 * old + 17), this.below(256 ** size)]), size), at);
    return bytes;
  }

  /** Keeps the length true, so that the damage reaches the codec. */
  #payload(bytes, { at, size, lengthAt }) {
    const payload = this.#bytes(bytes.slice(at, at + size));
    return join([bytes.subarray(0, lengthAt), bigEndian(payload.length, 4), payload, bytes.subarray(at + size)]);
  }

  #bytes(bytes) {
    // Counts and sizes come first in every codec.
    const at = this.below(Math.min(bytes.length, this.pick([4, 32, 200, Infinity])));
    switch (this.below(6)) {
      case 0:
        return bytes.slice(0, at);
      case 1:
        return bytes.fill(this.pick([0, 0xff]), at, at + this.pick([2, 4, bytes.length]));
      case 2:
        return join([bytes.subarray(0, at), bytes.subarray(this.below(bytes.length))]);
      case 3:
        return bytes.fill(this.below(256), at, at + 1);
      default:
        return bytes.fill(bytes[at] ^ (1 << this.below(8)), at, at + 1);
    }
  }
}
