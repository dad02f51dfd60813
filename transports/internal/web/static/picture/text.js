// The operations of the text codec: the relay defines glyphs, then names them.
import { readGlyphs, withGlyph } from "./definitions.js";
import { readRect } from "./surface.js";
import { readPiece } from "./piece.js";

/**
 * @typedef {import("./operations.js").Operation} Operation
 * @typedef {import("./definitions.js").Glyph} Glyph
 * @typedef {import("./surface.js").Rect} Rect
 * @typedef {import("./surface.js").Surface} Surface
 */

/** @type {WeakMap<Surface, Map<number, {glyphs: Glyph[], bytes: number}>>} by generation; glyphs by id */
const dictionaries = new WeakMap();

/**
 * The relay bounds a generation, and sends this ahead of each new one.
 * @type {Operation}
 */
export function forget() {
  return (surface) => void dictionaries.set(surface, new Map());
}

/** @type {Operation} */
export function define(reader) {
  const [generation, glyphs] = [reader.u32(), readGlyphs(reader.bytes(reader.u32()))];
  return (surface) => {
    const known = dictionaries.get(surface)?.get(generation) ?? { glyphs: [], bytes: 0 };
    known.bytes = glyphs.reduce(withGlyph, known.bytes);
    for (const glyph of glyphs) known.glyphs[glyph.id] = glyph;
    dictionaries.get(surface)?.set(generation, known);
  };
}

/** @type {Operation} */
export function text(reader) {
  const rect = readRect(reader);
  const [generation, { stripes, lines, ids }] = [reader.u32(), readPiece(reader.bytes(reader.u32()), rect)];
  return (surface) => {
    const known = dictionaries.get(surface)?.get(generation)?.glyphs;
    const glyphs = ids.map((id) => {
      if (!known?.[id]) throw new Error(`picture: glyph ${id} of generation ${generation} is not defined`);
      return known[id];
    });
    const target = paintBackground(surface, rect, stripes);
    let free = rect.width * rect.height;
    for (const { x, baseline, instances } of lines) {
      let left = x;
      for (const { index, gap, descent } of instances) {
        const glyph = glyphs[index];
        free -= stamp(target, glyph, left + gap, baseline + descent - glyph.height);
        if (free < 0) throw new Error("picture: glyphs overlap");
        left += gap + glyph.width;
      }
    }
  };
}

/** @typedef {{pixels: Int32Array, rows: number[], width: number}} Target a piece's place: where in pixels each row starts */

/**
 * @param {Surface} surface
 * @param {Rect} rect
 * @param {import("./piece.js").Stripe[]} stripes
 */
function paintBackground(surface, rect, stripes) {
  const background = new Int32Array(rect.width).fill(0xff000000);
  /** @type {Target} */
  const target = { pixels: background, rows: [], width: rect.width };
  let next = 0;
  surface.paintRows(rect, (pixels, at, row) => {
    for (; next < stripes.length && stripes[next].y === row; next++) {
      background.fill(stripes[next].colour, stripes[next].left, stripes[next].right);
    }
    pixels.set(background, at);
    target.pixels = pixels;
    target.rows.push(at);
  });
  return target;
}

/**
 * Paints as much of a glyph as is on the target.
 * @param {Target} target
 * @param {Glyph} glyph
 * @param {number} left
 * @param {number} top
 * @returns {number} how many pixels that is
 */
function stamp({ pixels, rows, width }, glyph, left, top) {
  const inks = glyph.pixels;
  const from = Math.max(0, -left);
  const to = Math.min(glyph.width, width - left);
  const bottom = Math.min(glyph.height, rows.length - top);
  const first = Math.max(0, -top);
  if (from >= to || first >= bottom) throw new Error("picture: a glyph is outside its text");
  for (let y = first; y < bottom; y++) {
    const source = y * glyph.width;
    const start = rows[top + y] + left;
    for (let x = from; x < to; x++) {
      const ink = inks[source + x];
      if (ink !== 0) pixels[start + x] = ink;
    }
  }
  return (to - from) * (bottom - first);
}
