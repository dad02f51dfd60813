// "Open when the bot uses it": brings a screen forward as its bot begins a run.
import { linkTo, root } from "../common/api.js";
import { element, find, onClick, setText } from "../common/dom.js";
import { deviceStorage } from "../common/storage.js";
import { showCaption } from "./caption.js";

const restFor = 30000;
// A run that is first seen after a longer gap, as when the link was down, opens nothing. Nor does one in a hidden tab.
const newsFor = 5000;
const rememberedRuns = 1000;

/** The panel that shows one screen over the wall. Its frame is inert, so it can never take the keyboard. */
class Panel {
  #element = element("#spotlight");
  #link = find("a", HTMLAnchorElement, this.#element);
  #screen = "";
  /** @type {AutoOpen | null} */
  shownFor = null;

  constructor() {
    onClick("#spotlight button", () => this.close());
    addEventListener("keydown", ({ key }) => key === "Escape" && this.close());
  }

  /**
   * @param {AutoOpen} autoOpen
   * @param {string} screen
   */
  open(autoOpen, screen) {
    this.close();
    this.shownFor = autoOpen;
    this.#screen = screen;
    this.#link.href = linkTo(this.#path());
    this.#link.ariaLabel = `Open ${screen}`;
    setText(element("h2", this.#element), screen);
    this.#element.hidden = false;
  }

  /**
   * Has a picture only while the card may have one.
   * @param {import("./caption.js").Caption} caption
   */
  show(caption) {
    showCaption(this.#element, caption);
    const frame = this.#link.querySelector("iframe");
    if (caption.cover.freshness !== "live") return frame?.remove();
    if (frame) return;
    const src = new URL(`${this.#path()}?bare`, root).href;
    this.#link.prepend(Object.assign(document.createElement("iframe"), { inert: true, title: this.#screen, src }));
  }

  #path() {
    return `screens/${encodeURIComponent(this.#screen)}/`;
  }

  close() {
    this.shownFor = null;
    this.#element.hidden = true;
    this.#element.querySelector("iframe")?.remove();
  }
}

const panel = new Panel();

/** One screen's switch, which opens the panel when a new run of its bot begins. */
export class AutoOpen {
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
    toggle.checked = deviceStorage.getItem(key) !== null;
    toggle.addEventListener("change", () => (toggle.checked ? deviceStorage.setItem(key, "on") : deviceStorage.removeItem(key)));
  }

  /**
   * @param {import("./card.js").ScreenState} state
   * @param {number} askedAt
   */
  update({ name, run }, askedAt) {
    const news = !document.hidden && askedAt - this.#heardAt < newsFor;
    this.#heardAt = askedAt;
    if (!run || this.#runs.has(run.id)) return;
    this.#runs = new Set([...this.#runs, run.id].slice(-rememberedRuns));
    if (!news || !this.#toggle.checked || panel.shownFor === this || askedAt - this.#openedAt < restFor) return;
    this.#openedAt = askedAt;
    panel.open(this, name);
  }

  /** @param {import("./caption.js").Caption} caption */
  show(caption) {
    if (panel.shownFor === this) panel.show(caption);
  }

  remove() {
    if (panel.shownFor === this) panel.close();
  }
}
