/**
 * @typedef {{x: number, y: number, width: number, height: number}} Rect
 * @typedef {{x: number, y: number, image: ImageData | null}} CursorShape x and y are the hotspot
 */

// The relay's own limits: rfb.MaxScreenSide and picture.Shelves.
const maxSide = 8192;
const shelfCount = 5;
// How many times one picture may go over the screen. The relay's operations overlap, but by far less.
const maxCoats = 64;

/** @param {import("../link/protocol.js").Reader} reader */
export function readRect(reader) {
  return { x: reader.u16(), y: reader.u16(), width: reader.u16(), height: reader.u16() };
}

/**
 * @param {Rect} rect
 * @param {Rect} bounds
 */
function checkInside({ x, y, width, height }, bounds) {
  if (width < 1 || height < 1 || x < bounds.x || y < bounds.y || x + width > bounds.x + bounds.width || y + height > bounds.y + bounds.height) {
    throw new Error(`picture: ${width}x${height} at ${x},${y} is not inside ${bounds.width}x${bounds.height} at ${bounds.x},${bounds.y}`);
  }
}

/**
 * A pixel as ImageData holds it, on the little-endian machines that browsers run on.
 * @param {number} red
 * @param {number} green
 * @param {number} blue
 */
export function opaque(red, green, blue) {
  return 0xff000000 | (blue << 16) | (green << 8) | red;
}

/**
 * @param {HTMLCanvasElement} canvas
 * @param {CanvasRenderingContext2DSettings} [settings]
 */
export function contextOf(canvas, settings) {
  const context = canvas.getContext("2d", settings);
  if (!context) throw new Error("this browser gives no 2D canvas");
  return context;
}

/**
 * The screen's pixels. They live in an array, where copies are exact and
 * cheap, and reach the canvas in one call for each picture.
 */
export class Surface {
  #context;
  #scratch = contextOf(document.createElement("canvas"), { willReadFrequently: true });
  #image = new ImageData(1, 1);
  #pixels = new Int32Array(this.#image.data.buffer);
  /** @type {{left: number, top: number, right: number, bottom: number} | null} */
  #dirty = null;
  /** @type {Map<number, Int32Array>} */
  #shelves = new Map();
  #bounds = { x: 0, y: 0, width: 1, height: 1 };
  /** How many pixels the present picture has read or written. */
  #visited = 0;

  /**
   * @param {HTMLCanvasElement} canvas
   * @param {{resized(): void, cursor(shape: CursorShape): void}} listener
   */
  constructor(canvas, listener) {
    this.listener = listener;
    this.#context = contextOf(canvas, { alpha: false });
    // A phone may take a background tab's canvas away.
    canvas.addEventListener("contextrestored", () => this.#context.putImageData(this.#image, 0, 0));
  }

  /**
   * The same size keeps the last image in view while a new session repaints it.
   * @param {number} width
   * @param {number} height
   */
  resize(width, height) {
    if (Math.max(width, height) > maxSide) throw new Error(`picture: a screen of ${width}x${height} is too large`);
    this.#shelves.clear();
    this.#visited = 0;
    if (width * height === 0 || (width === this.#image.width && height === this.#image.height)) return;
    this.#image = new ImageData(width, height);
    this.#pixels = new Int32Array(this.#image.data.buffer);
    this.#bounds = { x: 0, y: 0, width, height };
    Object.assign(this.#context.canvas, { width, height });
    this.listener.resized();
  }

  /**
   * @param {Rect} rect
   * @param {(pixels: Int32Array, at: number, row: number) => void} paintRow writes rect.width pixels from at
   */
  paintRows(rect, paintRow) {
    this.readRows(rect, paintRow);
    this.#touch(rect);
  }

  /**
   * @param {Rect} rect
   * @param {(pixels: Int32Array, at: number, row: number) => void} readRow reads rect.width pixels from at
   */
  readRows(rect, readRow) {
    this.#admit(rect);
    const stride = this.#image.width;
    for (let row = 0; row < rect.height; row++) readRow(this.#pixels, (rect.y + row) * stride + rect.x, row);
  }

  /**
   * @param {Rect} rect
   * @returns {Rect} its part inside the screen
   */
  clip({ x, y, width, height }) {
    return { x, y, width: Math.min(width, this.#image.width - x), height: Math.min(height, this.#image.height - y) };
  }

  /**
   * @param {Rect} rect
   * @param {number} fromX
   * @param {number} fromY
   */
  copy(rect, fromX, fromY) {
    this.#admit(rect);
    this.#admit({ ...rect, x: fromX, y: fromY });
    const stride = this.#image.width;
    for (let i = 0; i < rect.height; i++) {
      // Moving down starts at the bottom, so that no row is overwritten before it is read.
      const row = fromY < rect.y ? rect.height - 1 - i : i;
      const from = (fromY + row) * stride + fromX;
      this.#pixels.copyWithin((rect.y + row) * stride + rect.x, from, from + rect.width);
    }
    this.#touch(rect);
  }

  /**
   * Puts the whole picture aside.
   * @param {number} shelf
   */
  shelve(shelf) {
    if (shelf < 1 || shelf > shelfCount) throw new Error(`picture: there is no shelf ${shelf}`);
    this.#shelves.set(shelf, this.#pixels.slice());
  }

  /**
   * @param {number} shelf
   * @param {Rect} rect
   * @param {number} fromX
   * @param {number} fromY
   */
  unshelve(shelf, rect, fromX, fromY) {
    const shelved = this.#shelves.get(shelf);
    if (!shelved) throw new Error(`picture: shelf ${shelf} is empty`);
    this.#paintFrom(shelved, this.#bounds, rect, fromX, fromY);
  }

  /**
   * Stretches an image over a rectangle, and paints parts of that.
   * @param {Rect} rect
   * @param {ImageBitmap | VideoFrame} image closed afterwards
   * @param {Rect[]} parts
   */
  paintImage(rect, image, parts) {
    this.#admit(rect);
    const { width, height } = rect;
    const { canvas } = this.#scratch;
    if (canvas.width < width) canvas.width = width;
    if (canvas.height < height) canvas.height = height;
    this.#scratch.drawImage(image, 0, 0, width, height);
    image.close();
    const source = new Int32Array(this.#scratch.getImageData(0, 0, width, height).data.buffer);
    for (const part of parts) this.#paintFrom(source, rect, part, part.x, part.y);
  }

  /**
   * @param {Int32Array} source
   * @param {Rect} place where the source lies on the screen
   * @param {Rect} rect
   * @param {number} fromX
   * @param {number} fromY
   */
  #paintFrom(source, place, rect, fromX, fromY) {
    checkInside({ ...rect, x: fromX, y: fromY }, place);
    this.paintRows(rect, (pixels, at, row) => {
      const from = (fromY - place.y + row) * place.width + fromX - place.x;
      pixels.set(source.subarray(from, from + rect.width), at);
    });
  }

  /** Ends a picture, and leaves it to be shown with a later one. */
  withhold() {
    this.#visited = 0;
  }

  /** Shows what has been painted. */
  present() {
    this.withhold();
    if (!this.#dirty) return;
    const { left, top, right, bottom } = this.#dirty;
    this.#context.putImageData(this.#image, 0, 0, left, top, right - left, bottom - top);
    this.#dirty = null;
  }

  /**
   * Every rectangle passes here before its pixels are read or written.
   * @param {Rect} rect
   */
  #admit(rect) {
    checkInside(rect, this.#bounds);
    this.#visited += rect.width * rect.height;
    if (this.#visited > maxCoats * this.#pixels.length) throw new Error("picture: it goes over the screen too often");
  }

  /** @param {Rect} rect */
  #touch({ x, y, width, height }) {
    const dirty = (this.#dirty ??= { left: x, top: y, right: x, bottom: y });
    dirty.left = Math.min(dirty.left, x);
    dirty.top = Math.min(dirty.top, y);
    dirty.right = Math.max(dirty.right, x + width);
    dirty.bottom = Math.max(dirty.bottom, y + height);
  }
}
