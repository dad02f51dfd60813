const side = 64;
// 32 MiB when full. The relay chooses the slots, and remembers what is in them.
const slotCount = 2048;

/** Names this page's cache to the relay, which then still knows it after a reconnect. */
export const cacheName = crypto.getRandomValues(new Uint32Array(4)).join("-");

/** @type {Int32Array[]} */
const slots = [];

/** @typedef {{rect: import("./surface.js").Rect, pixels: Int32Array}} Tile */

/**
 * Reads runs of tiles and their slots.
 * @param {import("../link/protocol.js").Reader} reader
 * @returns {(surface: import("./surface.js").Surface) => Tile[]}
 */
function readTiles(reader) {
  const runs = Array.from({ length: reader.u16() }, () => [reader.u8(), reader.u8(), reader.u8(), reader.u16()]);
  return (surface) =>
    runs.flatMap(([column, row, length, slot]) =>
      Array.from({ length }, (_, i) => ({
        rect: surface.clip({ x: (column + i) * side, y: row * side, width: side, height: side }),
        pixels: (slots[(slot + i) % slotCount] ??= new Int32Array(side * side)),
      })),
    );
}

/** @type {import("./operations.js").Operation} */
export function keep(reader) {
  const tiles = readTiles(reader);
  return (surface) => {
    for (const { rect, pixels } of tiles(surface)) {
      surface.readRows(rect, (screen, at, row) => pixels.set(screen.subarray(at, at + rect.width), row * side));
    }
  };
}

/** @type {import("./operations.js").Operation} */
export function recall(reader) {
  const tiles = readTiles(reader);
  return (surface) => {
    for (const { rect, pixels } of tiles(surface)) {
      surface.paintRows(rect, (screen, at, row) => screen.set(pixels.subarray(row * side, row * side + rect.width), at));
    }
  };
}
