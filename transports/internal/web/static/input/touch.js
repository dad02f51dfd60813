import { Button } from "./controls.js";
import { Wheel } from "./mouse.js";

// Distances are CSS pixels.
const slop = 10;
const pinchSlop = 28;
const pixelsPerNotch = 32;
const longPress = 550;
const doubleTap = 350;

/** @typedef {import("./controls.js").Point} Point */

/**
 * @param {Point} a
 * @param {Point} b
 */
function distance(a, b) {
  return Math.hypot(a.x - b.x, a.y - b.y);
}

/**
 * One finger taps, drags, or with a long press clicks the right button; while
 * watching, it pans. Two fingers pinch to zoom, or pan and then scroll.
 */
export class Touch {
  #viewport;
  #controls;
  #wheel;
  #pressed;
  /** @type {Map<number, Point>} */
  #fingers = new Map();
  /** @type {"tap" | "drag" | "pan" | "two" | "pinch" | "scroll" | "spent"} */
  #gesture = "spent";
  #start = { x: 0, y: 0, spread: 0 };
  #last = this.#start;
  #lastTap = { x: 0, y: 0, time: -Infinity };
  #timer = 0;

  /**
   * @param {HTMLElement} scroller
   * @param {import("../ui/viewport.js").Viewport} viewport
   * @param {import("./controls.js").Controls} controls
   * @param {() => void} pressed
   */
  constructor(scroller, viewport, controls, pressed) {
    this.#viewport = viewport;
    this.#controls = controls;
    this.#wheel = new Wheel(controls);
    this.#pressed = pressed;
    scroller.addEventListener("pointerdown", (event) => event.pointerType === "touch" && this.#down(event));
    scroller.addEventListener("pointerup", (event) => this.#up(event));
    scroller.addEventListener("pointercancel", (event) => this.#up(event));
    scroller.addEventListener("pointermove", ({ pointerId, clientX: x, clientY: y }) => {
      if (this.#fingers.has(pointerId)) this.#fingers.set(pointerId, { x, y });
    });
    // This follows the pointermove of every finger, so both are seen to move at once.
    scroller.addEventListener("touchmove", () => this.#move(), { passive: true });
  }

  /** The middle of the fingers, and how far apart they are. */
  #measure() {
    const [first, second = first] = this.#fingers.values();
    return { x: (first.x + second.x) / 2, y: (first.y + second.y) / 2, spread: distance(first, second) };
  }

  /** @param {Point} point */
  #onScreen({ x, y }) {
    return this.#viewport.toScreen(x, y);
  }

  /** @param {PointerEvent} event */
  #down({ pointerId, clientX: x, clientY: y }) {
    this.#finish();
    this.#fingers.set(pointerId, { x, y });
    this.#start = this.#last = this.#measure();
    if (this.#fingers.size === 2) this.#gesture = "two";
    if (this.#fingers.size !== 1) return;
    this.#gesture = "tap";
    this.#timer = setTimeout(() => {
      this.#click(Button.right, this.#start);
      this.#finish();
    }, longPress);
  }

  #move() {
    if (this.#fingers.size === 0) return;
    const [now, last] = [this.#measure(), this.#last];
    if (this.#gesture === "tap" || this.#gesture === "two") this.#recognise(now);
    if (this.#gesture === "tap" || this.#gesture === "two" || this.#gesture === "spent") return;
    this.#last = now;
    if (this.#gesture === "drag") return this.#controls.move(this.#onScreen(now));
    if (this.#gesture === "pinch") this.#viewport.zoom(now.spread / last.spread, last);
    const unused = this.#viewport.pan(last.x - now.x, last.y - now.y);
    if (this.#gesture === "scroll" && this.#controls.mine) {
      this.#wheel.turn(unused.x / pixelsPerNotch, unused.y / pixelsPerNotch, this.#onScreen(this.#start));
    }
  }

  /** @param {Point & {spread: number}} now */
  #recognise(now) {
    const moved = distance(now, this.#start);
    if (this.#gesture === "two") {
      if (Math.abs(now.spread - this.#start.spread) > pinchSlop) this.#gesture = "pinch";
      else if (moved > 2 * slop) this.#gesture = "scroll";
    } else if (moved > slop) {
      clearTimeout(this.#timer);
      this.#gesture = this.#controls.mine && this.#viewport.covers(this.#start) ? "drag" : "pan";
      if (this.#gesture === "drag") this.#controls.press("press", Button.left, this.#onScreen(this.#start));
    }
  }

  /** @param {PointerEvent} event */
  #up({ pointerId, type, timeStamp: time }) {
    if (!this.#fingers.delete(pointerId)) return;
    if (this.#gesture === "tap" && type === "pointerup") {
      // A finger never lands twice on the same pixel, and a double click must.
      const again = time - this.#lastTap.time < doubleTap && distance(this.#start, this.#lastTap) < 2 * slop;
      this.#lastTap = { ...(again ? this.#lastTap : this.#start), time };
      this.#click(Button.left, this.#lastTap);
    }
    this.#finish();
  }

  /**
   * @param {number} button
   * @param {Point} at
   */
  #click(button, at) {
    if (!this.#viewport.covers(at)) return;
    this.#pressed();
    this.#controls.press("click", button, this.#onScreen(at));
  }

  #finish() {
    clearTimeout(this.#timer);
    if (this.#gesture === "drag") this.#controls.release(Button.left, this.#onScreen(this.#last));
    this.#gesture = "spent";
  }
}
