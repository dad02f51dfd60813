import { Button } from "./controls.js";
import { modifiersOf } from "./layout.js";

// The bits of MouseEvent.buttons, in order.
const buttonsByBit = [Button.left, Button.right, Button.middle];
const wheelNotch = 50;
const pixelsPerUnit = [1, 20, 400]; // by WheelEvent.deltaMode
// One notch of a real wheel is 100 to 120 pixels; a touchpad sends many small steps.
const longestStep = 120;

/** Turns smooth scrolling into the wheel clicks that X knows. */
export class Wheel {
  #controls;
  #x = 0;
  #y = 0;

  /** @param {import("./controls.js").Controls} controls */
  constructor(controls) {
    this.#controls = controls;
  }

  /**
   * @param {number} x notches, or a part of one
   * @param {number} y
   * @param {import("./controls.js").Point} at
   * @param {number} modifiers
   */
  turn(x, y, at, modifiers = 0) {
    const click = (/** @type {number} */ button) => this.#controls.press("click", button, at, modifiers);
    for (this.#x += x; Math.abs(this.#x) >= 1; this.#x -= Math.sign(this.#x)) {
      click(this.#x < 0 ? Button.wheelLeft : Button.wheelRight);
    }
    for (this.#y += y; Math.abs(this.#y) >= 1; this.#y -= Math.sign(this.#y)) {
      click(this.#y < 0 ? Button.wheelUp : Button.wheelDown);
    }
  }
}

/** @param {number} pixels */
function notches(pixels) {
  const size = Math.abs(pixels);
  return Math.sign(pixels) * (size < wheelNotch ? size / wheelNotch : Math.max(1, Math.round(size / longestStep)));
}

/**
 * Forwards a mouse or a pen.
 * @param {HTMLElement} picture
 * @param {import("../ui/viewport.js").Viewport} viewport
 * @param {import("./controls.js").Controls} controls
 * @param {() => void} pressed
 */
export function attachMouse(picture, viewport, controls, pressed) {
  let down = 0;
  /** @type {PointerEvent | null} a mouse's press that the page's guard of gestures has yet to let through, as a mousedown */
  let pressing = null;
  // A second button arrives as a pointermove, so every event is compared with the last.
  const follow = (/** @type {PointerEvent} */ event) => {
    if (event.pointerType === "touch") return;
    const [at, modifiers] = [viewport.toScreen(event.clientX, event.clientY), modifiersOf(event)];
    const buttons = picture.hasPointerCapture(event.pointerId) ? event.buttons : 0;
    if (buttons === down) controls.move(at, modifiers);
    buttonsByBit.forEach((button, bit) => {
      if (buttons & ~down & (1 << bit)) controls.press("press", button, at, modifiers);
      if (down & ~buttons & (1 << bit)) controls.release(button, at, modifiers);
    });
    down = buttons;
  };
  for (const type of /** @type {const} */ (["pointermove", "pointerup", "pointercancel"])) {
    picture.addEventListener(type, follow);
  }
  const press = (/** @type {PointerEvent} */ event) => {
    picture.setPointerCapture(event.pointerId);
    pressed();
    follow(event);
  };
  picture.addEventListener("pointerdown", (event) => {
    pressing = null;
    // On a tablet, a pen's mousedown comes after a tap has ended, and never for a drag.
    if (event.pointerType === "pen") press(event);
    else if (event.pointerType !== "touch") pressing = event;
  });
  picture.addEventListener("pointerup", () => (pressing = null));
  picture.addEventListener("mousedown", (event) => {
    event.preventDefault(); // or it would take the focus from the text field
    if (pressing) press(pressing);
    pressing = null;
  });
  picture.addEventListener("contextmenu", (event) => controls.mine && event.preventDefault());
  attachWheel(picture, viewport, controls);
}

/**
 * @param {HTMLElement} picture
 * @param {import("../ui/viewport.js").Viewport} viewport
 * @param {import("./controls.js").Controls} controls
 */
function attachWheel(picture, viewport, controls) {
  const wheel = new Wheel(controls);
  const turn = (/** @type {WheelEvent} */ event) => {
    if (!controls.mine) return;
    event.preventDefault();
    const unit = pixelsPerUnit[event.deltaMode];
    const at = viewport.toScreen(event.clientX, event.clientY);
    wheel.turn(notches(event.deltaX * unit), notches(event.deltaY * unit), at, modifiersOf(event));
  };
  picture.addEventListener("wheel", turn, { passive: false });
}
