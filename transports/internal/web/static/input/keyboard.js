import { Modifier } from "./keysyms.js";
import { modifiersOf, physicalStrokeOf, strokeOf } from "./layout.js";

const modifierKeys = new Set(["Shift", "Control", "Alt", "AltGraph", "Meta"]);

/**
 * Turns key events into taps. Only modifiers are ever held on the screen, so a
 * key-up that is late, missing or under another symbol can do no harm, and
 * repeats come from the person's own keyboard. Physical keys are held instead.
 */
export class Keyboard {
  /** Send US positions, whatever the layout. */
  physical = false;
  #controls;
  #field;
  #clipboard;
  #altGraph = false;
  #afterDeadKey = false;

  /**
   * @param {import("./controls.js").Controls} controls
   * @param {import("./field.js").Field} field
   * @param {import("./clipboard.js").Clipboard} clipboard
   * @param {() => void} leave moves the focus out of the screen
   */
  constructor(controls, field, clipboard, leave) {
    this.#controls = controls;
    this.#field = field;
    this.#clipboard = clipboard;
    field.element.addEventListener("keydown", (event) => {
      if (event.key !== "Escape" || modifiersOf(event) !== Modifier.shift) return this.#down(event);
      event.preventDefault();
      leave();
    });
    field.element.addEventListener("keyup", (event) => {
      if (event.key === "AltGraph" || event.code === "AltRight") this.#altGraph = false;
      // While Cmd is down, a Mac reports no other key coming up.
      if (event.key === "Meta" && this.physical) controls.letGo();
      controls.keyUp(event.code);
      this.#hold(event);
    });
    field.element.addEventListener("blur", () => {
      this.#altGraph = this.#afterDeadKey = false;
      controls.letGo();
    });
  }

  /** @param {KeyboardEvent} event */
  #down(event) {
    if (event.key === "AltGraph") this.#altGraph = true;
    if (modifierKeys.has(event.key)) return this.#hold(event);
    // 229 marks a key that an input method has taken.
    if (event.isComposing || (event.keyCode === 229 && !this.physical)) return;
    const altGraph = this.#altGraph || event.getModifierState("AltGraph");
    const stroke = this.physical ? physicalStrokeOf(event) : strokeOf(event, altGraph);
    const composed = this.#afterDeadKey || this.#field.soft;
    this.#afterDeadKey = event.key === "Dead";
    if (!stroke || ("text" in stroke && composed)) return; // The field will have the finished text.
    this.#field.reset();
    if ("key" in stroke && this.#clipboard.awaitPaste(stroke)) return;
    event.preventDefault();
    this.#clipboard.finishPaste();
    if (this.physical && "key" in stroke && event.code && !event.metaKey) this.#controls.keyDown(event.code, stroke);
    else this.#controls.tap(stroke);
  }

  /**
   * Alt and Super wait for a key or a click: alone they open menus on the
   * screen, when the person was only switching windows at home.
   * @param {KeyboardEvent} event
   */
  #hold(event) {
    const held = modifiersOf(event);
    const eager = this.physical ? held : Modifier.shift | Modifier.control | this.#controls.held;
    this.#controls.hold(held & (this.#altGraph && !this.physical ? Modifier.shift : eager));
  }
}
