// Knows whether this device or the screen has the newer clipboard. A page sees its device's clipboard only at a paste,
// and never its age. So each copy on the screen replaces it, as a copy here would, and other text found there is newer.

// Stands in for a picture or a file. Not every browser can write an empty text.
const placeholder = " ";

/**
 * @typedef {object} Copy
 * @property {string} text empty if it has none
 * @property {boolean} mirrored it has replaced this device's clipboard
 * @property {boolean} doubtful until then: something newer may have been copied here, or nothing at all there
 */

export class Copies {
  /** @type {Copy | null} the screen's latest, unless this device is known to have a newer one */
  #latest = null;
  #writing = false;

  constructor() {
    const leave = () => this.#latest && (this.#latest.doubtful = true);
    addEventListener("blur", leave);
    document.addEventListener("visibilitychange", leave);
    for (const type of ["copy", "cut"]) addEventListener(type, () => this.#writing || this.forget());
  }

  /** The text of the screen's copy, while that is the newer. */
  get text() {
    return this.#latest?.text ?? "";
  }

  /**
   * @param {string} pasted from this device's clipboard
   * @returns {"screen" | "device" | "unknown"}
   */
  newer(pasted) {
    const copy = this.#latest;
    if (!pasted) return "screen";
    if (!copy) return "device";
    if ([copy.text, placeholder].includes(pasted.replaceAll("\r\n", "\n"))) return "screen";
    if (copy.mirrored) return "device";
    return copy.doubtful ? "unknown" : "screen";
  }

  /**
   * Notes a copy on the screen, and puts it on this device's clipboard.
   * @param {string} text
   * @returns {Promise<boolean>} false if the browser wants a click first
   */
  async receive(text) {
    const copy = { text, mirrored: false, doubtful: !document.hasFocus() };
    this.#latest = copy;
    return (copy.mirrored = await this.#write(text || placeholder));
  }

  /** Notes that something may have been copied on the screen. */
  suspect() {
    this.#latest ??= { text: "", mirrored: false, doubtful: true };
  }

  /** Takes the person's word that the screen's is the one they mean. */
  trustScreen() {
    if (this.#latest) this.#latest.doubtful = false;
  }

  forget() {
    this.#latest = null;
  }

  /** @param {string} text */
  async #write(text) {
    if (isSecureContext) return navigator.clipboard.writeText(text).then(() => true, () => false);
    let filled = false;
    const fill = (/** @type {ClipboardEvent} */ event) => {
      event.preventDefault();
      event.clipboardData?.setData("text/plain", text);
      filled = true;
    };
    document.addEventListener("copy", fill);
    this.#writing = true;
    const allowed = document.execCommand("copy");
    this.#writing = false;
    document.removeEventListener("copy", fill);
    return allowed && filled;
  }
}
