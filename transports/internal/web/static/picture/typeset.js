// Decodes where a piece of text has its paper and its glyphs. It mirrors internal/codec/glyph/piece.go.
import { ArithmeticDecoder, numbers } from "./arithmetic.js";
import { opaque } from "./surface.js";

/**
 * @typedef {{y: number, left: number, right: number, colour: number}} Span recolours the paper from its row down
 * @typedef {{index: number, gap: number, drop: number}} Mark a glyph of the piece, its distance from the last, and its reach below the baseline
 * @typedef {{x: number, baseline: number, marks: Mark[]}} Line
 * @typedef {{index: number, next: Local | null, before: number, after: number, drop: number}} Local what predicts a glyph's next use
 */

const gapClasses = 4;
const maxColours = 64;

/** @param {Uint8Array} bytes */
export function readPiece(bytes) {
  const decoder = new ArithmeticDecoder(bytes);
  const counts = numbers();
  const spans = readSpans(decoder, decoder.number(counts));
  const marks = new MarkReader(decoder);
  return { spans, lines: marks.readLines(decoder.number(counts)), ids: marks.ids };
}

/**
 * @param {ArithmeticDecoder} decoder
 * @param {number} count
 * @returns {Span[]}
 */
function readSpans(decoder, count) {
  const [rows, lefts, widths, indices, channels] = Array.from({ length: 5 }, numbers);
  /** @type {number[][]} */
  const colours = [];
  let [y, left, width, rgb] = [0, 0, 0, [0, 0, 0]];
  return Array.from({ length: count }, () => {
    y += decoder.number(rows);
    left += decoder.signed(lefts);
    width += decoder.signed(widths);
    const known = decoder.number(indices);
    rgb = known > 0 ? colours[known - 1] : rgb.map((level) => (level + decoder.signed(channels)) & 0xff);
    if (known === 0 && colours.length < maxColours) colours.push(rgb);
    return { y, left, right: left + width, colour: opaque(rgb[0], rgb[1], rgb[2]) };
  });
}

class MarkReader {
  /** @type {number[]} of the piece's glyphs, in order of first use */
  ids = [];
  /** @type {Local[]} */
  #locals = [];
  /** @type {Local | null} */
  #previous = null;
  #followed = 0;
  #decoder;
  #id = numbers();
  #index = numbers();
  #drop = numbers();
  #gap = Array.from({ length: gapClasses * gapClasses }, numbers);
  #follows = new Int16Array(2);
  #sameDrop = new Int16Array(2);
  #fresh = new Int16Array(1);
  #sameGap = new Int16Array(1);

  /** @param {ArithmeticDecoder} decoder */
  constructor(decoder) {
    this.#decoder = decoder;
  }

  /** @param {number} count of marks */
  readLines(count) {
    const [decoder, starts, across, down] = [this.#decoder, new Int16Array(1), numbers(), numbers()];
    /** @type {Line[]} */
    const lines = [];
    /** @type {Line} */
    let line = { x: 0, baseline: 0, marks: [] };
    for (; count > 0; count--) {
      if (decoder.flag(starts, 0)) {
        line = { x: line.x + decoder.signed(across), baseline: line.baseline + decoder.signed(down), marks: [] };
        lines.push(line);
        this.#previous = null;
      }
      line.marks.push(this.#readMark());
    }
    return lines;
  }

  #readMark() {
    const decoder = this.#decoder;
    const previous = this.#previous;
    const known = this.ids.length;
    const predicted = previous?.next;
    this.#followed = predicted ? decoder.flag(this.#follows, this.#followed) : 0;
    const local = predicted && this.#followed ? predicted : this.#readName();
    let gap = 0;
    if (previous) {
      gap = previous.after = local.before = this.#readGap(previous, local);
      previous.next = local;
    }
    if (!decoder.flag(this.#sameDrop, this.ids.length - known)) local.drop = decoder.signed(this.#drop);
    this.#previous = local;
    return { index: local.index, gap, drop: local.drop };
  }

  #readName() {
    if (!this.#decoder.flag(this.#fresh, 0)) return this.#locals[this.#decoder.number(this.#index)];
    const index = this.ids.length;
    this.ids.push((this.ids.at(-1) ?? 0) + this.#decoder.signed(this.#id));
    this.#locals.push({ index, next: null, before: 0, after: 0, drop: 0 });
    return this.#locals[index];
  }

  /**
   * @param {Local} left
   * @param {Local} right
   */
  #readGap(left, right) {
    if (this.#followed && this.#decoder.flag(this.#sameGap, 0)) return left.after;
    return this.#decoder.number(this.#gap[Math.min(left.after, gapClasses - 1) * gapClasses + Math.min(right.before, gapClasses - 1)]);
  }
}
