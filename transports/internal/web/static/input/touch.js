import { findHandle } from "../sight/handle.js";
import { Snapshot } from "../sight/snapshot.js";
import { Button } from "./controls.js";
import { Wheel } from "./mouse.js";

// Distances are CSS pixels.
const slop = 10;
const pinchSlop = 28;
const handleReach = 12;
// A notch of the wheel moves a web page by this many of the screen's pixels. On a large picture, a shorter swipe earns one.
const [notchOnScreen, longestNotch] = [120, 60];
const longPress = 450;
const doubleTap = 350;
// In pixels of the screen. Taps further apart may be on two keys of a keypad.
const doubleTapReach = 24;

/** @typedef {import("./controls.js").Point} Point */

/**
 * @typedef {object} TouchListener
 * @property {() => void} pressed a button of the mouse is about to be
 * @property {(at: Point) => void} tapped that pixel of the screen has been clicked
 * @property {() => void} moved the person has moved the view, or what it shows
 */

/**
 * @param {Point} a
 * @param {Point} b
 */
function distance(a, b) {
  return Math.hypot(a.x - b.x, a.y - b.y);
}

/**
 * One finger taps, or pans and at the picture's edge scrolls. Sideways it drags, if it began on a slider or there is nothing to pan.
 * After a long press it drags in any direction, or lifts for the right button. Two fingers pinch to zoom, or pan and then scroll.
 */
export class Touch {
  #canvas;
  #viewport;
  #controls;
  #wheel;
  #listener;
  #ring;
  /** @type {Map<number, Point>} */
  #fingers = new Map();
  /** @type {"tap" | "held" | "drag" | "pan" | "swipe" | "two" | "pinch" | "scroll" | "spent"} */
  #gesture = "spent";
  #start = { x: 0, y: 0, spread: 0 };
  #last = this.#start;
  /** @type {Point | null} the screen's pixel where the gesture began, if it began on the picture */
  #origin = null;
  /** From the finger to what it drags. */
  #grip = { x: 0, y: 0 };
  #dragged = { x: 0, y: 0 };
  #lastTap = { x: 0, y: 0, time: -Infinity, scale: 1, clicked: { x: 0, y: 0 } };
  #timer = 0;

  /**
   * @param {{scroller: HTMLElement, canvas: HTMLCanvasElement, ring: HTMLElement}} parts the ring marks a long press
   * @param {import("../ui/viewport.js").Viewport} viewport
   * @param {import("./controls.js").Controls} controls
   * @param {TouchListener} listener
   */
  constructor({ scroller, canvas, ring }, viewport, controls, listener) {
    this.#canvas = canvas;
    this.#ring = ring;
    this.#viewport = viewport;
    this.#controls = controls;
    this.#wheel = new Wheel(controls);
    this.#listener = listener;
    scroller.addEventListener("pointerdown", (event) => event.pointerType === "touch" && this.#down(event));
    scroller.addEventListener("pointerup", (event) => this.#up(event));
    scroller.addEventListener("pointercancel", (event) => this.#up(event));
    scroller.addEventListener("pointermove", ({ pointerId, clientX: x, clientY: y }) => {
      if (this.#fingers.has(pointerId)) this.#fingers.set(pointerId, { x, y });
    });
    // This follows the pointermove of every finger, so both are seen to move at once.
    scroller.addEventListener("touchmove", () => this.#move(), { passive: true });
    // The browser's own click would take the focus from the field, or press whatever a zoom has brought under the finger.
    // Its own fling, though it moves nothing, would swallow the next tap on a button.
    // The style may leave one finger to the browser, to scroll the page around an embedded one.
    const keep = (/** @type {TouchEvent} */ event) => {
      const scrolls = event.type === "touchmove" && event.touches.length === 1 && getComputedStyle(scroller).touchAction !== "none";
      if (event.cancelable && !scrolls) event.preventDefault();
    };
    for (const type of /** @type {const} */ (["touchmove", "touchend"])) scroller.addEventListener(type, keep, { passive: false });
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

  /** @param {Point} finger */
  #gripped({ x, y }) {
    const at = this.#onScreen({ x, y });
    return { x: Math.min(Math.max(at.x + this.#grip.x, 0), this.#canvas.width - 1), y: Math.min(Math.max(at.y + this.#grip.y, 0), this.#canvas.height - 1) };
  }

  /** @param {PointerEvent} event */
  #down({ pointerId, clientX: x, clientY: y }) {
    this.#finish();
    this.#fingers.set(pointerId, { x, y });
    this.#start = this.#last = this.#measure();
    this.#origin = this.#viewport.covers(this.#start) ? this.#onScreen(this.#start) : null;
    if (this.#fingers.size === 2) this.#gesture = "two";
    if (this.#fingers.size !== 1) return;
    this.#gesture = "tap";
    if (!this.#controls.mine || !this.#origin) return;
    this.#timer = setTimeout(() => {
      this.#gesture = "held";
      this.#ring.style.translate = `${x}px ${y}px`;
      this.#ring.hidden = false;
    }, longPress);
  }

  #move() {
    if (this.#fingers.size === 0) return;
    const [now, last] = [this.#measure(), this.#last];
    const undecided = () => ["tap", "held", "two"].includes(this.#gesture);
    if (undecided()) this.#recognise(now);
    if (undecided() || this.#gesture === "spent") return;
    this.#last = now;
    this.#listener.moved();
    if (this.#gesture === "drag") return this.#controls.move((this.#dragged = this.#gripped(now)));
    if (this.#gesture === "pinch") this.#viewport.zoom(now.spread / last.spread, last);
    const unused = this.#viewport.pan(last.x - now.x, last.y - now.y);
    if (this.#gesture === "scroll") this.#scroll(unused.x, unused.y);
    if (this.#gesture === "swipe") this.#scroll(0, unused.y);
  }

  /**
   * @param {number} x
   * @param {number} y
   */
  #scroll(x, y) {
    if (!this.#controls.mine) return;
    const notch = Math.min(notchOnScreen * this.#viewport.scale, longestNotch);
    // The pixel nearest to a finger above the picture is in a browser's tabs, which the wheel would switch.
    const at = this.#origin ?? { x: this.#canvas.width >> 1, y: this.#canvas.height >> 1 };
    this.#wheel.turn(x / notch, y / notch, at);
  }

  /** @param {Point & {spread: number}} now */
  #recognise(now) {
    const moved = distance(now, this.#start);
    if (this.#gesture === "two") {
      if (Math.abs(now.spread - this.#start.spread) > pinchSlop) this.#gesture = "pinch";
      else if (moved > 2 * slop) this.#gesture = "scroll";
    } else if (moved > slop) {
      clearTimeout(this.#timer);
      this.#ring.hidden = true;
      const sideways = Math.abs(now.x - this.#start.x) > Math.abs(now.y - this.#start.y);
      this.#gesture = this.#grab(sideways) ? "drag" : sideways ? "pan" : "swipe";
    }
  }

  /**
   * Presses the left button, if the finger means to drag.
   * @param {boolean} sideways
   */
  #grab(sideways) {
    const [held, finger] = [this.#gesture === "held", this.#origin];
    if (!this.#controls.mine || !finger || !(held || sideways)) return false;
    const handle = held ? null : findHandle(new Snapshot(this.#canvas), finger, Math.round(handleReach / this.#viewport.scale));
    if (!held && !handle && this.#viewport.pansSideways) return false;
    const at = handle ?? finger;
    this.#grip = { x: at.x - finger.x, y: at.y - finger.y };
    this.#controls.press("press", Button.left, at);
    return true;
  }

  /** @param {PointerEvent} event */
  #up({ pointerId, type, timeStamp: time }) {
    if (!this.#fingers.delete(pointerId)) return;
    const at = type === "pointerup" && this.#origin;
    if (at && this.#gesture === "held") this.#click(Button.right, at);
    if (at && this.#gesture === "tap") this.#tap(at, time);
    this.#finish();
  }

  /**
   * @param {Point} at
   * @param {number} time
   */
  #tap(at, time) {
    const [last, { scale }] = [this.#lastTap, this.#viewport];
    // A finger never lands twice on the same pixel, and a double click must, even if the first tap has zoomed.
    const samePlace = distance(this.#start, last) < 2 * slop && (scale !== last.scale || distance(at, last.clicked) < doubleTapReach);
    if (time - last.time < doubleTap && samePlace) {
      last.time = time;
      this.#click(Button.left, last.clicked);
      return;
    }
    this.#lastTap = { ...this.#start, time, scale, clicked: at };
    if (this.#click(Button.left, at)) this.#listener.tapped(at);
  }

  /**
   * @param {number} button
   * @param {Point} at
   */
  #click(button, at) {
    this.#listener.pressed();
    return this.#controls.press("click", button, at);
  }

  #finish() {
    clearTimeout(this.#timer);
    this.#ring.hidden = true;
    if (this.#gesture === "drag") this.#controls.release(Button.left, this.#dragged);
    this.#gesture = "spent";
  }
}
