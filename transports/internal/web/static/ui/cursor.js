import { contextOf } from "../picture/surface.js";

/** The screen's pointer: drawn over the picture for watchers, and the holder's own cursor. */
export class Cursor {
  #picture;
  #marker;
  #context;

  /**
   * @param {HTMLElement} picture
   * @param {HTMLElement} marker holds the canvas, and stands on the hotspot
   * @param {HTMLCanvasElement} canvas
   */
  constructor(picture, marker, canvas) {
    this.#picture = picture;
    this.#marker = marker;
    this.#context = contextOf(canvas);
  }

  /** @param {import("../picture/surface.js").CursorShape} shape */
  reshape({ x, y, image }) {
    const { canvas } = this.#context;
    // Xvnc sends no shape while it paints the pointer into the picture itself.
    canvas.hidden = !image?.data.some((byte, i) => i % 4 === 3 && byte > 0);
    if (!image || canvas.hidden) {
      this.#picture.style.removeProperty("--cursor");
      return;
    }
    Object.assign(canvas, { width: image.width, height: image.height });
    this.#context.putImageData(image, 0, 0);
    canvas.style.translate = `${-x}px ${-y}px`;
    this.#picture.style.setProperty("--cursor", `url(${canvas.toDataURL()}) ${x} ${y}, default`);
  }

  /** @param {import("../link/protocol.js").Pointer} pointer */
  move({ known, x, y }) {
    this.#marker.hidden = !known;
    this.#marker.style.translate = `calc(${x}px * var(--scale)) calc(${y}px * var(--scale))`;
  }
}
