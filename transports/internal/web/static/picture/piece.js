// Decodes where a piece of text has its background and its glyphs. It mirrors internal/codec/glyph/piece.go.
import { ArithmeticDecoder, numberModel } from "./arithmetic.js";
import { opaque } from "./surface.js";

/**
 * @typedef {{y: number, left: number, right: number, colour: number}} Stripe recolours the background from its row down
 * @typedef {{index: number, gap: number, descent: number}} Instance a glyph of the piece, its distance from the last, and its reach below the baseline
 * @typedef {{x: number, baseline: number, instances: Instance[]}} Line
 * @typedef {{index: number, next: Predictor | null, before: number, after: number, descent: number}} Predictor what predicts a glyph's next use
 */

const gapClasses = 4;
const maxColours = 64;
// The relay's largest piece: maxPhotoPixels in relay/internal/patch.
const maxPixels = 256 << 10;

/**
 * @param {Uint8Array} bytes
 * @param {import("./surface.js").Rect} rect
 */
export function readPiece(bytes, rect) {
  const decoder = new ArithmeticDecoder(bytes);
  const counts = numberModel();
  // Each stripe, and each glyph, has a pixel of its own.
  const tooMany = Math.min(rect.width * rect.height, maxPixels) + 1;
  const stripes = readStripes(decoder, decoder.below(counts, tooMany), rect);
  const instances = new InstanceReader(decoder);
  const lines = instances.readLines(decoder.below(counts, tooMany));
  decoder.end();
  return { stripes, lines, ids: instances.ids };
}

/**
 * @param {ArithmeticDecoder} decoder
 * @param {number} count
 * @param {import("./surface.js").Rect} rect
 * @returns {Stripe[]}
 */
function readStripes(decoder, count, rect) {
  const [rows, lefts, widths, indices, channels] = Array.from({ length: 5 }, numberModel);
  /** @type {number[][]} */
  const colours = [];
  let [y, left, width, rgb] = [0, 0, 0, [0, 0, 0]];
  return Array.from({ length: count }, () => {
    const down = decoder.below(rows, rect.height - y);
    const free = down > 0 ? 0 : left + width;
    y += down;
    left += decoder.signed(lefts);
    width += decoder.signed(widths);
    if (left < free || width < 1 || left + width > rect.width) throw new Error("picture: a stripe is out of place");
    const known = decoder.below(indices, colours.length + 1);
    rgb = known > 0 ? colours[known - 1] : rgb.map((level) => (level + decoder.signed(channels)) & 0xff);
    if (known === 0 && colours.length < maxColours) colours.push(rgb);
    return { y, left, right: left + width, colour: opaque(rgb[0], rgb[1], rgb[2]) };
  });
}

class InstanceReader {
  /** @type {number[]} of the piece's glyphs, in order of first use */
  ids = [];
  /** @type {Predictor[]} */
  #predictors = [];
  /** @type {Predictor | null} */
  #previous = null;
  #followed = 0;
  #decoder;
  #id = numberModel();
  #index = numberModel();
  #descent = numberModel();
  #gap = Array.from({ length: gapClasses * gapClasses }, numberModel);
  #follows = new Int16Array(2);
  #sameDescent = new Int16Array(2);
  #fresh = new Int16Array(1);
  #sameGap = new Int16Array(1);

  /** @param {ArithmeticDecoder} decoder */
  constructor(decoder) {
    this.#decoder = decoder;
  }

  /** @param {number} count of instances */
  readLines(count) {
    const [decoder, starts, across, down] = [this.#decoder, new Int16Array(1), numberModel(), numberModel()];
    /** @type {Line[]} */
    const lines = [];
    /** @type {Line} */
    let line = { x: 0, baseline: 0, instances: [] };
    for (; count > 0; count--) {
      if (decoder.flag(starts, 0)) {
        line = { x: line.x + decoder.signed(across), baseline: line.baseline + decoder.signed(down), instances: [] };
        lines.push(line);
        this.#previous = null;
      } else if (lines.length === 0) throw new Error("picture: a glyph is on no line");
      line.instances.push(this.#readInstance());
    }
    return lines;
  }

  #readInstance() {
    const decoder = this.#decoder;
    const previous = this.#previous;
    const known = this.ids.length;
    const predicted = previous?.next;
    this.#followed = predicted ? decoder.flag(this.#follows, this.#followed) : 0;
    const predictor = predicted && this.#followed ? predicted : this.#readID();
    let gap = 0;
    if (previous) {
      gap = previous.after = predictor.before = this.#readGap(previous, predictor);
      previous.next = predictor;
    }
    if (!decoder.flag(this.#sameDescent, this.ids.length - known)) predictor.descent = decoder.signed(this.#descent);
    this.#previous = predictor;
    return { index: predictor.index, gap, descent: predictor.descent };
  }

  #readID() {
    if (!this.#decoder.flag(this.#fresh, 0)) return this.#predictors[this.#decoder.below(this.#index, this.ids.length)];
    const index = this.ids.length;
    this.ids.push((this.ids.at(-1) ?? 0) + this.#decoder.signed(this.#id));
    this.#predictors.push({ index, next: null, before: 0, after: 0, descent: 0 });
    return this.#predictors[index];
  }

  /**
   * @param {Predictor} left
   * @param {Predictor} right
   */
  #readGap(left, right) {
    if (this.#followed && this.#decoder.flag(this.#sameGap, 0)) return left.after;
    return this.#decoder.number(this.#gap[Math.min(left.after, gapClasses - 1) * gapClasses + Math.min(right.before, gapClasses - 1)]);
  }
}
