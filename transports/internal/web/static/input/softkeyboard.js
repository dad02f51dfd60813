import { touchScreen } from "../common/dom.js";
import { framed } from "../common/frame.js";

// A keyboard takes at least this many CSS pixels, and a browser's own bars fewer.
const leastHeight = 120;
const risingTime = 1000;

/** A touch screen's keyboard. The field keeps the focus throughout, and its input mode raises or lowers the keyboard. */
export class SoftKeyboard {
  #field;
  #changed;

  /**
   * @param {import("./field.js").Field} field
   * @param {(up: boolean) => void} changed
   */
  constructor(field, changed) {
    this.#field = field;
    this.#changed = changed;
    this.#offer(false);
    field.element.addEventListener("blur", () => this.#offer(false));
    // Android's Back button takes the keyboard away and leaves the focus. Only the window's growth tells.
    let [width, height] = [innerWidth, innerHeight];
    addEventListener("resize", () => {
      if (innerWidth === width && innerHeight > height + leastHeight) this.lower();
      [width, height] = [innerWidth, innerHeight];
    });
  }

  get up() {
    return this.#field.soft;
  }

  /** iOS obeys only during a tap. */
  raise() {
    this.#refocus(true);
  }

  /** @param {() => void} refused the keyboard did not come, since no tap was under way */
  raiseLate(refused) {
    const visibleHeight = () => visualViewport?.height ?? innerHeight;
    const before = visibleHeight();
    this.raise();
    if (framed) return; // a keyboard need not shrink a frame, so nothing tells whether it came
    const timer = setTimeout(() => {
      if (visibleHeight() < before - leastHeight) return;
      this.lower();
      refused();
    }, risingTime);
    for (const type of ["blur", "input"]) this.#field.element.addEventListener(type, () => clearTimeout(timer), { once: true });
  }

  lower() {
    if (this.up) this.#refocus(false);
  }

  /** @param {boolean} up */
  #refocus(up) {
    this.#field.element.blur();
    this.#offer(up);
    this.#field.element.focus({ preventScroll: true });
  }

  /** @param {boolean} up */
  #offer(up) {
    this.#field.soft = up;
    this.#field.element.inputMode = touchScreen.matches && !up ? "none" : "text";
    this.#changed(up);
  }
}
