const side = 64;
// 32 MiB when full. The relay chooses the slots, and remembers what is in them.
const slotCount = 2048;

/** @type {Int32Array[]} */
const slots = [];

/**
 * Reads runs of tiles and their slots.
 * @param {import("../link/protocol.js").Reader} reader
 * @param {(surface: import("./surface.js").Surface, rect: import("./surface.js").Rect, slot: number) => void} visit
 * @returns {import("./operations.js").Step} which visits each tile
 */
function readTiles(reader, visit) {
  const runs = Array.from({ length: reader.u16() }, () => [reader.u8(), reader.u8(), reader.u8(), reader.u16()]);
  return (surface) => {
    for (const [column, row, length, slot] of runs) {
      if (slot + length > slotCount) throw new Error(`picture: there is no slot ${slot + length - 1}`);
      for (let i = 0; i < length; i++) visit(surface, surface.clip({ x: (column + i) * side, y: row * side, width: side, height: side }), slot + i);
    }
  };
}

/** @type {import("./operations.js").Operation} */
export function keep(reader) {
  return readTiles(reader, (surface, rect, slot) => {
    const pixels = slots[slot] ?? new Int32Array(side * side);
    surface.readRows(rect, (screen, at, row) => pixels.set(screen.subarray(at, at + rect.width), row * side));
    slots[slot] = pixels;
  });
}

/** @type {import("./operations.js").Operation} */
export function recall(reader) {
  return readTiles(reader, (surface, rect, slot) => {
    const pixels = slots[slot];
    if (!pixels) throw new Error(`picture: slot ${slot} is empty`);
    surface.paintRows(rect, (screen, at, row) => screen.set(pixels.subarray(row * side, row * side + rect.width), at));
  });
}
