// Where the fields of a picture message lie. It follows docs/protocol.md, and shares nothing with the viewer's own reading.

/**
 * @typedef {{at: number, size: number}} Field an integer
 * @typedef {{at: number, size: number, lengthAt: number}} Payload bytes that follow their length
 */

class Walker {
  /** @type {Field[]} */
  fields = [];
  /** @type {Payload[]} */
  payloads = [];
  at = 0;

  constructor(bytes) {
    this.bytes = bytes;
  }

  skip(size) {
    if ((this.at += size) > this.bytes.length) throw new Error("cut short");
  }

  number(size) {
    this.fields.push({ at: this.at, size });
    this.skip(size);
    return this.bytes.subarray(this.at - size, this.at).reduce((value, byte) => 256 * value + byte, 0);
  }

  rect() {
    return { x: this.number(2), y: this.number(2), width: this.number(2), height: this.number(2) };
  }

  payload() {
    const [lengthAt, size] = [this.at, this.number(4)];
    this.payloads.push({ at: this.at, size, lengthAt });
    this.skip(size);
  }

  tiles() {
    return Array.from({ length: this.number(2) }, () => [this.number(1), this.number(1), this.number(1), this.number(2)]).flatMap(
      ([column, row, length]) => Array.from({ length }, (_, i) => ({ x: 64 * (column + i), y: 64 * row, width: 64, height: 64, clipped: true })),
    );
  }
}

/** A layout of a rect that is painted, and then what `rest` reads. */
const painting = (rest) => (w) => {
  const rect = w.rect();
  rest(w);
  return { paints: [rect] };
};

const copying = (rest) => (w) => {
  const rect = w.rect();
  const source = { ...rect, x: w.number(2), y: w.number(2) };
  rest(w);
  return { paints: [rect], reads: [source], moves: true };
};

function videoLayout(w) {
  const reads = [w.rect()];
  const paints = Array.from({ length: w.number(2) }, () => w.rect());
  const end = w.number(4) + w.at;
  while (w.at < end) w.payload();
  if (w.at > end) throw new Error("a frame overruns its operation");
  return { paints, reads };
}

/** By code. Each gives the rectangles that the operation `paints` and `reads`, and whether it only `moves` old pixels. */
const layouts = {
  1: ["size", (w) => ({ size: { width: w.number(2), height: w.number(2) } })],
  2: ["copy", copying(() => {})],
  3: ["fill", painting((w) => w.number(3))],
  4: ["palette", painting((w) => [w.skip(3 * (w.number(1) + 1)), w.payload()])],
  5: ["rgb", painting((w) => w.payload())],
  6: ["jpeg", painting((w) => w.payload())],
  7: ["cursor", (w) => void [w.number(2), w.number(2), w.skip(4 * w.number(2) * w.number(2))]],
  8: ["keep", (w) => ({ reads: w.tiles() })],
  9: ["recall", (w) => ({ paints: w.tiles(), moves: true })],
  10: ["forget", () => {}],
  11: ["define", (w) => void [w.number(4), w.payload()]],
  12: ["text", painting((w) => [w.number(4), w.payload()])],
  13: ["shelve", (w) => void w.number(1)],
  14: ["unshelve", copying((w) => w.number(1))],
  15: ["webp", painting((w) => w.payload())],
  16: ["video", videoLayout],
};

/** @param {Uint8Array} bytes a picture message; if it is not `whole`, the result holds what came before the flaw */
export function parsePicture(bytes) {
  const w = new Walker(bytes);
  const picture = { fields: w.fields, payloads: w.payloads, after: [], operations: [], whole: false };
  try {
    w.skip(1);
    picture.seq = w.number(4);
    picture.after = Array.from({ length: w.number(1) }, () => w.number(4));
    while (w.at < bytes.length) {
      const [start, code] = [w.at, w.number(1)];
      const [name, layout] = layouts[code];
      picture.operations.push({ code, name, paints: [], reads: [], ...layout(w), bytes: bytes.subarray(start, w.at) });
    }
    return { ...picture, whole: true };
  } catch {
    return picture;
  }
}
