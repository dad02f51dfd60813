import { request } from "../common/api.js";
import { command } from "../common/desktop.js";

const askTimeout = 10000;

/** @type {Promise<boolean> | undefined} */
let mayStart;

/** Asks the relay once, and again only if it did not answer. */
function askRole() {
  mayStart ??= request("api/v1/me", { timeout: askTimeout })
    .then(async (response) => (await response.json()).role === "control")
    .catch(() => {
      mayStart = undefined;
      return false;
    });
  return mayStart;
}

/** A card's Start button. The card itself then says how the start went. */
export class Starter {
  #button;
  #wanted = false;

  /**
   * @param {HTMLElement} button
   * @param {string} screen
   */
  constructor(button, screen) {
    this.#button = button;
    button.ariaLabel = `Start ${screen}`;
    button.addEventListener("click", () => command(screen, "start"));
  }

  /** @param {boolean} wanted */
  async offer(wanted) {
    this.#wanted = wanted;
    const allowed = wanted && (await askRole());
    this.#button.hidden = !(allowed && this.#wanted);
  }
}
