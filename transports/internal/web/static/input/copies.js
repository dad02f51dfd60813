// Decides whether this device or the screen has the newer clipboard. A page can read its device's clipboard only at a paste, and
// never its age. So text copied on the screen is written to it, and anything else found there later is newer. If that write
// fails, the screen's copy counts as newer until there is a sign of a copy on this device.

/**
 * @typedef {object} Copy
 * @property {string} text empty if it has none, or the screen gives out none
 * @property {boolean} mirrored it has replaced this device's clipboard
 * @property {boolean} doubtful this device may have a newer copy, or the screen may have had none
 * @property {string | null} deviceHad what this device's clipboard held at the time, if that is known
 */

/**
 * Tells one content of a clipboard from another. It is empty for an empty one.
 * @param {DataTransfer | null} data
 */
function fingerprint(data) {
  if (!data) return "";
  const others = [...data.types.filter((type) => type !== "text/plain"), ...[...data.files].map(({ size }) => size)];
  return data.getData("text/plain").replaceAll("\r\n", "\n") || others.join("\0");
}

export class Copies {
  /** @type {Copy | null} the screen's latest, unless this device is known to have a newer one */
  #latest = null;
  /** @type {string | null} the fingerprint of this device's clipboard, if the person has stayed since it was seen */
  #here = null;
  /** Whether the screen has been given text from here. */
  #sentToScreen = false;
  #writing = false;

  constructor() {
    const leave = () => {
      this.#here = null;
      if (this.#latest) this.#latest.doubtful = true;
    };
    addEventListener("blur", leave);
    document.addEventListener("visibilitychange", leave);
    const copiedHere = () => {
      if (!this.#writing) this.#latest = this.#here = null;
    };
    for (const type of ["copy", "cut"]) addEventListener(type, copiedHere);
  }

  /** The text of the screen's copy, while that is the newer. */
  get text() {
    return this.#latest?.text ?? "";
  }

  /**
   * Notes what this device's clipboard holds, and says which is the newer.
   * @param {DataTransfer | null} pasted
   * @returns {"screen" | "device" | "unknown"}
   */
  whichIsNewer(pasted) {
    const [copy, here] = [this.#latest, fingerprint(pasted)];
    this.#here = here;
    // Emptying is no copy, but it takes back what was pasted: password managers do it.
    if (!here) return !copy && this.#sentToScreen ? "device" : "screen";
    if (!copy) return "device";
    if (here === copy.text) return "screen";
    if (copy.mirrored) return "device";
    // Either sign alone can mislead: the person may have left and copied nothing, or taken a screenshot before the copy.
    const changed = copy.deviceHad !== null && here !== copy.deviceHad;
    if (changed && copy.doubtful) return "device";
    return changed || copy.doubtful ? "unknown" : "screen";
  }

  /**
   * Notes a copy on the screen, and puts its text, if any, on this device's clipboard.
   * @param {string} text
   * @returns {Promise<boolean>} false if the browser wants a click first
   */
  async receive(text) {
    const copy = { text, mirrored: false, doubtful: !document.hasFocus(), deviceHad: this.#here };
    this.#latest = copy;
    if (!text) return true;
    copy.mirrored = await this.#write(text);
    if (copy.mirrored) this.#here = document.hasFocus() ? text : null;
    return copy.mirrored;
  }

  /** Notes that something may have been copied on the screen. */
  suspect() {
    this.#latest ??= { text: "", mirrored: false, doubtful: true, deviceHad: null };
  }

  /** Takes the person's word that the screen's is the one they mean. */
  trustScreen() {
    if (this.#latest) Object.assign(this.#latest, { doubtful: false, deviceHad: this.#here });
  }

  /** Notes that text from here has replaced the screen's clipboard. */
  noteSentToScreen() {
    this.#latest = null;
    this.#sentToScreen = true;
  }

  forget() {
    this.#latest = null;
    this.#sentToScreen = false;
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
