import { element, find, instantiate } from "../common/dom.js";

/** The files on their way to the screen. They go one at a time, so that the first is soon of use. */
export class Uploads {
  /** @type {Set<AbortController>} */
  #waiting = new Set();
  /** @type {Promise<unknown>} */
  #last = Promise.resolve();
  #folder;

  /** @param {import("../link/folder.js").Folder} folder */
  constructor(folder) {
    this.#folder = folder;
  }

  get busy() {
    return this.#waiting.size > 0;
  }

  /**
   * @param {File} file
   * @returns {Promise<import("../link/folder.js").Entry | null>} null if the person has cancelled it
   */
  async add(file) {
    const [row, cancel] = [element("#uploads").appendChild(instantiate("#upload")), new AbortController()];
    const bar = find("progress", HTMLProgressElement, row);
    element("span", row).textContent = file.name;
    element("button", row).ariaLabel = `Cancel ${file.name}`;
    const forget = () => {
      row.remove();
      this.#waiting.delete(cancel);
    };
    element("button", row).onclick = () => {
      cancel.abort();
      forget();
    };
    this.#waiting.add(cancel);
    const added = this.#last.then(() => this.#folder.add(file, (share) => (bar.value = share), cancel.signal));
    this.#last = added.catch(() => {});
    try {
      return await added;
    } catch (error) {
      if (this.#waiting.has(cancel)) throw error;
      return null;
    } finally {
      forget();
    }
  }

  /** Fails them all. */
  stop() {
    for (const cancel of this.#waiting) cancel.abort();
  }
}
