// Decodes definitions of glyphs. It mirrors internal/codec/glyph/define.go, so until a
// glyph is complete its pixels are as there: 0 for background, and 0x01RRGGBB for ink.
import { ArithmeticDecoder, numberModel } from "./arithmetic.js";
import { opaque } from "./surface.js";

/** @typedef {{id: number, width: number, height: number, pixels: Int32Array}} Glyph its pixels are 0 or opaque */

const toneBits = 5;
const guessBits = 14;
const maxSide = 48;
const generationBytes = 4 << 20;
const glyphOverhead = 128;
const maxGlyphs = generationBytes / glyphOverhead;

/**
 * Adds a glyph to the bytes of a generation, as the relay counts and bounds them.
 * @param {number} bytes
 * @param {Glyph} glyph
 */
export function withGlyph(bytes, { pixels }) {
  bytes += pixels.byteLength + glyphOverhead;
  if (bytes > generationBytes) throw new Error("picture: a generation of glyphs is too large");
  return bytes;
}

/** @param {Uint8Array} bytes */
export function readGlyphs(bytes) {
  const decoder = new ArithmeticDecoder(bytes);
  const shapes = new ShapeReader(decoder);
  const [ids, widths, heights, tones] = [numberModel(), numberModel(), numberModel(), new Int16Array(1 << toneBits)];
  /** @type {Glyph[]} */
  const glyphs = [];
  for (let count = decoder.number(numberModel()), id = -1, held = 0; count > 0; count--) {
    id += 1 + decoder.below(ids, maxGlyphs - 1 - id);
    const width = 1 + decoder.below(widths, maxSide);
    const height = 1 + decoder.below(heights, maxSide);
    const pixels = shapes.read(width, height, decoder.tree(tones, toneBits));
    const glyph = { id, width, height, pixels: toCanvasOrder(pixels) };
    held = withGlyph(held, glyph);
    glyphs.push(glyph);
  }
  decoder.end();
  return glyphs;
}

/** @param {Int32Array} pixels changed in place */
function toCanvasOrder(pixels) {
  for (let i = 0; i < pixels.length; i++) {
    const ink = pixels[i];
    if (ink !== 0) pixels[i] = opaque((ink >> 16) & 0xff, (ink >> 8) & 0xff, ink & 0xff);
  }
  return pixels;
}

class ShapeReader {
  #decoder;
  #guessed = new Int16Array(128);
  #blank = new Int16Array(32);
  #likeAbove = new Int16Array(32);
  #likeLeft = new Int16Array(32);
  #sameShade = new Int16Array(1);
  #green = new Int16Array(256);
  #red = numberModel();
  #blue = numberModel();
  #guesses = new Int32Array(1 << guessBits);
  #streak = 0;
  #shades = new Int32Array(256 << toneBits);
  #tone = 0;

  /** @param {ArithmeticDecoder} decoder */
  constructor(decoder) {
    this.#decoder = decoder;
  }

  /**
   * @param {number} width
   * @param {number} height
   * @param {number} tone
   */
  read(width, height, tone) {
    this.#tone = tone << 8;
    const pixels = new Int32Array(width * height);
    for (let y = 0, at = 0; y < height; y++) {
      for (let x = 0, left = 0, corner = 0; x < width; x++, at++) {
        const above = y > 0 ? pixels[at - width] : 0;
        const ahead = y > 0 && x + 1 < width ? pixels[at - width + 1] : 0;
        left = pixels[at] = this.#pixel(left, corner, above, ahead);
        corner = above;
      }
    }
    return pixels;
  }

  /**
   * @param {number} left
   * @param {number} corner
   * @param {number} above
   * @param {number} ahead
   */
  #pixel(left, corner, above, ahead) {
    const around = (left >> 24) | ((corner >> 24) << 1) | ((above >> 24) << 2) | ((ahead >> 24) << 3);
    const context = around | (left === corner ? 16 : 0);
    if (around === 0) return this.#unguessed(context, left, above);
    const hash = Math.imul(left, 0x9e3779b1) + Math.imul(corner, 0x85ebca6b) + Math.imul(above, 0xc2b2ae35) + Math.imul(ahead, 0x27d4eb2f);
    const slot = hash >>> (32 - guessBits);
    const guess = this.#guesses[slot];
    if (guess !== 0) {
      if (this.#decoder.flag(this.#guessed, (this.#streak << 5) | (guess === 1 ? 16 : 0) | around)) {
        this.#streak = Math.min(this.#streak + 1, 3);
        return guess - 1;
      }
      this.#streak = 0;
    }
    const pixel = this.#unguessed(context, left, above);
    this.#guesses[slot] = pixel + 1;
    return pixel;
  }

  /**
   * @param {number} context
   * @param {number} left
   * @param {number} above
   */
  #unguessed(context, left, above) {
    if (this.#decoder.flag(this.#blank, context)) return 0;
    if (above !== 0 && this.#decoder.flag(this.#likeAbove, context)) return above;
    if (left !== 0 && left !== above && this.#decoder.flag(this.#likeLeft, context)) return left;
    return this.#shade();
  }

  #shade() {
    const decoder = this.#decoder;
    const shades = this.#shades;
    const tone = this.#tone;
    const green = decoder.tree(this.#green, 8);
    if (shades[tone + green] !== 0 && decoder.flag(this.#sameShade, 0)) return shades[tone + green];
    let near = 0;
    for (let step = 0; step < 256 && near === 0; step++) {
      near = Math.max(shades[tone + Math.max(green - step, 0)], shades[tone + Math.min(green + step, 255)]);
    }
    const lift = green - (near >> 8);
    const red = (lift + (near >> 16) + decoder.signed(this.#red)) & 0xff;
    const blue = (lift + near + decoder.signed(this.#blue)) & 0xff;
    return (shades[tone + green] = (1 << 24) | (red << 16) | (green << 8) | blue);
  }
}
