import { linkTo, request, screenPath } from "../common/api.js";
import { now } from "../common/clock.js";
import { headings, startable } from "../common/desktop.js";
import { element, find, instantiate, setText } from "../common/dom.js";
import { causes, count, lastSeen, whoHolds } from "../common/words.js";
import { Starter } from "./starter.js";
import { Watcher } from "./spotlight.js";
import { showMarks } from "./marks.js";

const refreshInterval = 1000;
const refreshTimeout = 10000;
// Previews are refreshed at leisure, so they may lag more than a screen's own page.
const lagLimit = 5000;

/**
 * @typedef {object} ScreenState
 * @property {string} name
 * @property {string} instance
 * @property {number} width
 * @property {number} height
 * @property {number} viewers
 * @property {import("../common/activity.js").Marks} activity
 * @property {{state: "live" | "stale" | "offline", changed_at: string | null}} freshness
 * @property {{holder: string, epoch: number, reason: string, name?: string}} lease
 * @property {import("../common/desktop.js").Desktop} [desktop]
 * @property {{reason: string}} [help]
 * @property {{id: string}} [run]
 */

/**
 * Differs whenever the picture may.
 * @param {ScreenState} state
 */
function versionOf({ freshness, lease }) {
  return `${lease.epoch} ${freshness.changed_at}`;
}

/** One screen on the wall. */
export class Card {
  element = instantiate("#card");
  #canvas = find("canvas", HTMLCanvasElement, this.element);
  #observer = new IntersectionObserver((entries) => (this.#inView = entries[entries.length - 1].isIntersecting));
  #inView = false;
  #state;
  #starter;
  #watcher;
  #shown = "";
  /** When the preview was last known to be the true picture. */
  #trueAt = -Infinity;
  #askedAt = -Infinity;
  #fetching = false;

  /** @param {ScreenState} state */
  constructor(state) {
    this.#state = state;
    find("a", HTMLAnchorElement, this.element).href = linkTo(`screens/${encodeURIComponent(state.name)}/`);
    this.#part("h2").textContent = state.name;
    this.element.dataset.screen = state.name;
    this.#starter = new Starter(this.#part(".start"), state.name);
    this.#watcher = new Watcher(state, find(".switch input", HTMLInputElement, this.element));
    this.#observer.observe(this.element);
  }

  remove() {
    this.#observer.disconnect();
    this.#watcher.remove();
    this.element.remove();
  }

  /**
   * @param {ScreenState} state
   * @param {number} askedAt
   */
  update(state, askedAt) {
    this.#state = state;
    const { width, height, viewers, lease, freshness } = state;
    const asking = lease.holder === "agent" && lease.reason !== "";
    const { kind, label } = asking ? { kind: "help", label: "Bot asks for help" } : whoHolds(lease);
    this.element.classList.toggle("asking", asking);
    this.#watcher.update(state, askedAt);
    this.#part(".chip").dataset.kind = kind;
    setText(this.#part(".chip span"), label);
    setText(this.#part(".facts"), [...(width ? [`${width} × ${height}`] : []), count(viewers, "viewer")].join(" · "));
    setText(this.#part(".reason"), lease.reason || (state.help?.reason ?? ""));
    if (lease.holder !== "agent") this.#show(null, "", -Infinity);
    else if (freshness.state === "live" && this.#shown === versionOf(state)) this.#trueAt = askedAt;
  }

  /** @param {boolean} silent whether the relay has stopped answering */
  render(silent) {
    const { freshness, lease, desktop } = this.#state;
    const absent = freshness.state === "offline" && desktop && desktop.state !== "running";
    this.#starter.offer(Boolean(!silent && absent && startable(desktop)));
    const age = now() - this.#trueAt;
    showMarks(this.element, silent ? null : this.#state);
    if (silent) return this.#cover("link", causes.link, lastSeen(age));
    if (absent) return this.#cover("off", headings[desktop.state], desktop.message?.replaceAll("`", "") ?? "");
    if (freshness.state !== "live") return this.#cover(freshness.state, causes[freshness.state], lastSeen(age));
    if (lease.holder !== "agent") return this.#cover("withheld", "Preview hidden", "A person has taken over");
    this.#refresh();
    if (age === Infinity) this.#cover("loading", "", "");
    else if (age > lagLimit) this.#cover("behind", "Refreshing…", lastSeen(age));
    else this.#cover("live", "", "");
  }

  /**
   * @param {string} freshness
   * @param {string} heading
   * @param {string} detail
   */
  #cover(freshness, heading, detail) {
    if (this.element.dataset.freshness !== freshness) this.element.dataset.freshness = freshness;
    setText(this.#part(".cover strong"), heading);
    setText(this.#part(".cover span"), detail);
  }

  async #refresh() {
    const state = this.#state;
    const due = this.#shown !== versionOf(state) && now() - this.#askedAt > refreshInterval;
    if (!due || this.#fetching || !this.#inView || document.hidden) return;
    this.#fetching = true;
    this.#askedAt = now();
    try {
      const response = await request(`${screenPath(state.name)}/thumbnail`, { timeout: refreshTimeout });
      const bitmap = await createImageBitmap(await response.blob());
      if (this.#state.lease.epoch === state.lease.epoch) this.#show(bitmap, versionOf(state), this.#askedAt);
    } catch {
      // The old preview ages, and render says so.
    } finally {
      this.#fetching = false;
    }
  }

  /**
   * @param {ImageBitmap | null} bitmap
   * @param {string} version
   * @param {number} trueAt
   */
  #show(bitmap, version, trueAt) {
    this.#shown = version;
    this.#trueAt = trueAt;
    this.#canvas.hidden = !bitmap;
    if (bitmap) Object.assign(this.#canvas, { width: bitmap.width, height: bitmap.height });
    this.#canvas.getContext("bitmaprenderer")?.transferFromImageBitmap(bitmap);
  }

  /** @param {string} selector */
  #part(selector) {
    return element(selector, this.element);
  }
}
