// "Open when the bot uses it": brings a screen forward as its bot begins a run.
import { linkTo, root } from "../common/api.js";
import { element, find, onClick } from "../common/dom.js";

const restFor = 30000;
// A run first heard of after a longer gap, as when the tab was hidden or the link was down, is past.
const newsFor = 5000;
const rememberedRuns = 1000;

/** The panel that shows one screen over the wall. Its frame is inert, so it can never take the keyboard. */
class Panel {
  #element = element("#spotlight");
  /** @type {Watcher | null} */
  shownFor = null;

  constructor() {
    onClick("#spotlight button", () => this.close());
    addEventListener("keydown", ({ key }) => key === "Escape" && this.close());
  }

  /**
   * @param {Watcher} watcher
   * @param {string} screen
   */
  open(watcher, screen) {
    this.close();
    this.shownFor = watcher;
    const path = `screens/${encodeURIComponent(screen)}/`;
    const link = find("a", HTMLAnchorElement, this.#element);
    link.href = linkTo(path);
    link.ariaLabel = `Open ${screen}`;
    link.append(Object.assign(document.createElement("iframe"), { inert: true, title: screen, src: new URL(`${path}?bare`, root).href }));
    element("h2", this.#element).textContent = `The bot is using ${screen}`;
    this.#element.hidden = false;
  }

  close() {
    this.shownFor = null;
    this.#element.hidden = true;
    this.#element.querySelector("iframe")?.remove();
  }
}

const panel = new Panel();

/** One screen's switch, and its rules. */
export class Watcher {
  #toggle;
  /** @type {Set<string>} runs that have had their one chance to open it */
  #runs = new Set();
  #heardAt = -Infinity;
  #openedAt = -Infinity;

  /**
   * @param {import("./card.js").ScreenState} state
   * @param {HTMLInputElement} toggle
   */
  constructor({ instance, name }, toggle) {
    const key = `screenrelay open ${instance}/${name}`;
    this.#toggle = toggle;
    toggle.checked = localStorage.getItem(key) !== null;
    toggle.addEventListener("change", () => (toggle.checked ? localStorage.setItem(key, "on") : localStorage.removeItem(key)));
  }

  /**
   * @param {import("./card.js").ScreenState} state
   * @param {number} askedAt
   */
  update({ name, run }, askedAt) {
    const news = askedAt - this.#heardAt < newsFor;
    this.#heardAt = askedAt;
    if (!run || this.#runs.has(run.id)) return;
    this.#runs = new Set([...this.#runs, run.id].slice(-rememberedRuns));
    if (!news || !this.#toggle.checked || panel.shownFor === this || askedAt - this.#openedAt < restFor) return;
    this.#openedAt = askedAt;
    panel.open(this, name);
  }

  remove() {
    if (panel.shownFor === this) panel.close();
  }
}
