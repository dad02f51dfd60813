// The operations of a picture message. Each reads its fields and returns the
// step that paints it, once whatever it needs has been decoded.
import { checkJPEG, checkWebP } from "./headers.js";
import { Inflater } from "./inflater.js";
import { opaque, readRect } from "./surface.js";
import { define, forget, text } from "./text.js";
import { keep, recall } from "./tilecache.js";
import { video } from "./video.js";

/**
 * @typedef {import("../link/protocol.js").Reader} Reader
 * @typedef {(surface: import("./surface.js").Surface) => void} Step
 * @typedef {{inTurn(player: import("./video.js").Player): Promise<Step>}} Deferred a step that cannot be decoded ahead of earlier pictures
 * @typedef {(reader: Reader, inflater: Inflater) => Step | Deferred | Promise<Step>} Operation
 */

/** @type {Record<number, Operation | undefined>} */
const operations = {
  1: size, 2: copy, 3: fill, 4: palette, 5: rgb, 6: photo("image/jpeg", checkJPEG), 7: cursor, 8: keep, 9: recall, 10: forget, 11: define,
  12: text, 13: shelve, 14: unshelve, 15: photo("image/webp", checkWebP), 16: video,
};

/** A picture has at most one of each of these, which cost far more than their bytes. */
const single = [size, shelve, video];

/**
 * @param {Reader} reader at the first operation
 * @returns {Promise<(Step | Deferred)[]>}
 */
export async function decode(reader) {
  const inflater = new Inflater();
  const steps = [];
  const seen = new Set();
  try {
    while (reader.remaining > 0) {
      const code = reader.u8();
      const operation = operations[code];
      if (!operation) throw new Error(`picture: unknown operation ${code}`);
      if (seen.has(code)) throw new Error(`picture: operation ${code} comes twice`);
      if (single.includes(operation)) seen.add(code);
      steps.push(operation(reader, inflater));
    }
  } catch (error) {
    await Promise.allSettled(steps); // those under way may fail too
    throw error;
  }
  return (await Promise.all([Promise.all(steps), inflater.run()]))[0];
}

/** @param {Reader} reader */
function readColour(reader) {
  return opaque(reader.u8(), reader.u8(), reader.u8());
}

/** @type {Operation} */
function size(reader) {
  const [width, height] = [reader.u16(), reader.u16()];
  return (surface) => surface.resize(width, height);
}

/** @type {Operation} */
function copy(reader) {
  const [rect, x, y] = [readRect(reader), reader.u16(), reader.u16()];
  return (surface) => surface.copy(rect, x, y);
}

/** @type {Operation} */
function shelve(reader) {
  const shelf = reader.u8();
  return (surface) => surface.shelve(shelf);
}

/** @type {Operation} */
function unshelve(reader) {
  const [rect, x, y, shelf] = [readRect(reader), reader.u16(), reader.u16(), reader.u8()];
  return (surface) => surface.unshelve(shelf, rect, x, y);
}

/** @type {Operation} */
function fill(reader) {
  const [rect, colour] = [readRect(reader), readColour(reader)];
  return (surface) => surface.paintRows(rect, (pixels, at) => pixels.fill(colour, at, at + rect.width));
}

/** @type {Operation} */
function palette(reader, inflater) {
  const rect = readRect(reader);
  const [count, colours] = [reader.u8() + 1, new Int32Array(256)];
  for (let i = 0; i < count; i++) colours[i] = readColour(reader);
  const [rowLength, expand] = count === 2 ? [(rect.width + 7) >> 3, expandBits] : [rect.width, expandBytes];
  const plain = inflater.add(reader.bytes(reader.u32()), rowLength * rect.height);
  return (surface) => {
    const indices = plain();
    surface.paintRows(rect, (pixels, at, row) => expand(pixels, at, rect.width, indices, row * rowLength, colours));
  };
}

/** @typedef {(pixels: Int32Array, at: number, width: number, indices: Uint8Array, from: number, colours: Int32Array) => void} Expand */

/** @type {Expand} */
function expandBits(pixels, at, width, indices, from, colours) {
  for (let x = 0; x < width; x++) pixels[at + x] = colours[(indices[from + (x >> 3)] >> (7 - (x & 7))) & 1];
}

/** @type {Expand} */
function expandBytes(pixels, at, width, indices, from, colours) {
  // A colour is opaque, so negative, and the rest of the table is 0.
  let common = -1;
  for (let x = 0; x < width; x++) common &= pixels[at + x] = colours[indices[from + x]];
  if (common >= 0) throw new Error("picture: a colour is not in its palette");
}

/** @type {Operation} */
function rgb(reader, inflater) {
  const rect = readRect(reader);
  const plain = inflater.add(reader.bytes(reader.u32()), rect.width * rect.height * 3);
  return (surface) => {
    const bytes = plain();
    const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
    surface.paintRows(rect, (pixels, at, row) => expandRGB(pixels, at, rect.width, view, row * rect.width * 3));
  };
}

/**
 * @param {Int32Array} pixels
 * @param {number} at
 * @param {number} width
 * @param {DataView} view
 * @param {number} from
 */
function expandRGB(pixels, at, width, view, from) {
  // One load a pixel: the fourth byte is the next pixel's, and alpha covers it. The last has no next.
  for (const last = at + width - 1; at < last; at++, from += 3) pixels[at] = view.getInt32(from, true) | 0xff000000;
  pixels[at] = opaque(view.getUint8(from), view.getUint8(from + 1), view.getUint8(from + 2));
}

/**
 * @param {string} type
 * @param {(file: Uint8Array, rect: import("./surface.js").Rect) => void} check
 * @returns {Operation}
 */
function photo(type, check) {
  return (reader) => {
    const [rect, file] = [readRect(reader), reader.bytes(reader.u32())];
    check(file, rect);
    const decoded = createImageBitmap(new Blob([file], { type }), { colorSpaceConversion: "none" });
    return decoded.then((bitmap) => (surface) => surface.paintImage(rect, bitmap, [rect]));
  };
}

/** @type {Operation} */
function cursor(reader) {
  const { x, y, width, height } = readRect(reader);
  const bytes = new Uint8ClampedArray(reader.bytes(width * height * 4));
  const image = bytes.length > 0 ? new ImageData(bytes, width, height) : null;
  return (surface) => surface.listener.cursor({ x, y, image });
}
