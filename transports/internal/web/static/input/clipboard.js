import { Copies } from "./copies.js";
import { Modifier } from "./keysyms.js";

// Some browsers fire paste a moment after its keys, and none for an empty clipboard.
const pasteWait = 100;
// How long word of a copy may take to arrive.
const copyWait = 2000;
// The one chord that pastes in terminals and browsers alike.
const pasteAnywhere = { key: "Insert", modifiers: Modifier.shift };

/** Pastes the newer of the two clipboards. It goes by paste events, which also work over plain HTTP. */
export class Clipboard {
  copies = new Copies();
  #controls;
  /** @type {{key: string, modifiers: number} | null} */
  #chord = null;
  #timer = 0;
  /** @type {{chord: {key: string, modifiers: number}, at: number} | null} a paste without text, until the next press */
  #refused = null;

  /**
   * @param {HTMLElement} field
   * @param {import("./controls.js").Controls} controls
   * @param {(paste: {screen(): void, device(): void}) => void} ask lets the person choose, where the newer is not known
   * @param {() => void} noText says that this device's clipboard has nothing that can be pasted
   */
  constructor(field, controls, ask, noText) {
    this.#controls = controls;
    for (const type of ["keydown", "pointerdown"]) addEventListener(type, () => (this.#refused = null), true);
    field.addEventListener("paste", (event) => {
      event.preventDefault();
      const [chord, text] = [this.#takeChord() ?? pasteAnywhere, event.clipboardData?.getData("text/plain") ?? ""];
      const device = () => {
        if (text) return this.paste(text, chord);
        this.#refused = { chord, at: performance.now() };
        noText();
      };
      const screen = () => {
        this.copies.trustScreen();
        this.paste("", chord);
      };
      const [paste, newer] = [{ screen, device }, this.copies.whichIsNewer(event.clipboardData)];
      if (newer === "unknown") ask(paste);
      else paste[newer]();
    });
  }

  /**
   * @param {string} text empty to paste what the screen already has, with its formatting
   * @param {{key: string, modifiers: number}} chord
   */
  paste(text, chord = pasteAnywhere) {
    if (text && !this.#controls.sendText("clipboard", text)) return;
    if (text) this.copies.noteSentToScreen();
    const { held } = this.#controls;
    this.#controls.tap(chord);
    this.#controls.hold(held);
  }

  /** Makes a paste that was refused only because word of the screen's copy was still on its way. */
  resumePaste() {
    const refused = this.#refused;
    this.#refused = null;
    if (refused && performance.now() - refused.at < copyWait) this.paste("", refused.chord);
  }

  /**
   * Holds back a paste shortcut until the browser has given the text to go before it.
   * @param {{key: string, modifiers: number}} chord
   * @returns {boolean} whether it is one
   */
  awaitPaste(chord) {
    const { key, modifiers } = chord;
    const controlV = key.toLowerCase() === "v" && (modifiers & ~Modifier.shift) === Modifier.control;
    if (!controlV && !(key === pasteAnywhere.key && modifiers === pasteAnywhere.modifiers)) return false;
    this.finishPaste();
    this.#chord = chord;
    this.#timer = setTimeout(() => this.finishPaste(), pasteWait);
    return true;
  }

  /** Sends a shortcut that is still held back. */
  finishPaste() {
    const chord = this.#takeChord();
    if (chord) this.paste("", chord);
  }

  #takeChord() {
    const chord = this.#chord;
    this.#chord = null;
    clearTimeout(this.#timer);
    return chord;
  }
}
