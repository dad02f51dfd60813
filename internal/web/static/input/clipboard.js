import { Modifier } from "./keysyms.js";

// Some browsers fire paste a moment after its keys, and none for an empty clipboard.
const pasteWait = 100;
// The one chord that pastes in terminals and browsers alike.
const pasteAnywhere = { key: "Insert", modifiers: Modifier.shift };

/** Carries text between the two clipboards by paste and copy events, which also work over plain HTTP. */
export class Clipboard {
  /** The text last copied on the screen. */
  copied = "";
  #controls;
  /** @type {{key: string, modifiers: number} | null} */
  #chord = null;
  #timer = 0;
  /** The screen's clipboard is newer than this device's, so a paste must not overwrite it. */
  #screenIsNewer = false;

  /**
   * @param {HTMLElement} field
   * @param {import("./controls.js").Controls} controls
   */
  constructor(field, controls) {
    this.#controls = controls;
    addEventListener("blur", () => (this.#screenIsNewer = false));
    field.addEventListener("paste", (event) => {
      event.preventDefault();
      const chord = this.#takeChord() ?? pasteAnywhere;
      const text = this.#screenIsNewer ? "" : (event.clipboardData?.getData("text/plain") ?? "");
      this.paste(text, chord);
    });
  }

  /**
   * @param {string} text empty to paste what the screen already has
   * @param {{key: string, modifiers: number}} chord
   */
  paste(text, chord = pasteAnywhere) {
    if (text && !this.#controls.sendText("clipboard", text)) return;
    const { held } = this.#controls;
    this.#controls.strike(chord);
    this.#controls.hold(held);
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

  /**
   * Puts text from the screen on this device's clipboard.
   * @param {string} text
   * @returns {Promise<boolean>} false if the browser wants a click first
   */
  async receive(text) {
    this.copied = text;
    this.#screenIsNewer = true;
    this.#screenIsNewer = !(await writeClipboard(text));
    return !this.#screenIsNewer;
  }

  /** The screen's clipboard is cleared at a hand-back, and is another's after a takeover. */
  forget() {
    this.copied = "";
    this.#screenIsNewer = false;
  }

  #takeChord() {
    const chord = this.#chord;
    this.#chord = null;
    clearTimeout(this.#timer);
    return chord;
  }
}

/** @param {string} text */
async function writeClipboard(text) {
  if (isSecureContext) return navigator.clipboard.writeText(text).then(() => true, () => false);
  const fill = (/** @type {ClipboardEvent} */ event) => {
    event.preventDefault();
    event.clipboardData?.setData("text/plain", text);
  };
  document.addEventListener("copy", fill);
  const written = document.execCommand("copy");
  document.removeEventListener("copy", fill);
  return written;
}
