import { command } from "../common/desktop.js";
import { askRole } from "../common/role.js";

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
    const allowed = wanted && (await askRole()) === "control";
    this.#button.hidden = !(allowed && this.#wanted);
  }
}
