import { linkTo, Refusal, request, screenPath } from "../common/api.js";
import { now } from "../common/clock.js";
import { startable } from "../common/desktop.js";
import { element, find, instantiate, setText } from "../common/dom.js";
import { count, duration } from "../common/words.js";
import { captionOf, coverForAdmin, coverOfOld, showCaption } from "./caption.js";
import { ReplayLink } from "./past.js";
import { Starter } from "./starter.js";
import { AutoOpen } from "./spotlight.js";
import { showMarks } from "./marks.js";

const refreshInterval = 1000;
const refreshTimeout = 10000;
// With the wall's 100 ms between renderings, a preview dims before it is 2 s old.
const lagLimit = 1850;

/**
 * @typedef {object} ScreenState
 * @property {string} name
 * @property {string} instance
 * @property {string} [created_at]
 * @property {boolean} [edge]
 * @property {number} width
 * @property {number} height
 * @property {number} viewers
 * @property {import("../common/activity.js").Marks} activity
 * @property {{state: "live" | "stale" | "offline", confirmed_at: string | null, changed_at: string | null}} freshness
 * @property {{holder: string, epoch: number, since: number, reason: string, name?: string}} lease
 * @property {import("../common/desktop.js").Desktop} [desktop]
 * @property {{id: string, reason: string, asked_at: string}} [help]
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
  #observer = new IntersectionObserver((entries) => {
    this.#inView = entries[entries.length - 1].isIntersecting;
    if (this.#live) this.#refresh();
  });
  #live = false;
  #inView = false;
  #state;
  #starter;
  #autoOpen;
  #replay;
  /** Hermes' bot puts its request only in the lease, where a takeover's reason replaces it. */
  #askedInLease = "";
  #shown = "";
  /** When the preview was last known to be the true picture. */
  #provedAt = -Infinity;
  #askedAt = -Infinity;
  #fetchTook = 0;
  #fetching = false;
  /** The token may list screens and not see them, as an admin's. */
  #blind = false;

  /** @param {ScreenState} state */
  constructor(state) {
    this.#state = state;
    find("a", HTMLAnchorElement, this.element).href = linkTo(`screens/${encodeURIComponent(state.name)}/`);
    this.#part("h2").textContent = state.name;
    this.element.dataset.screen = state.name;
    this.#starter = new Starter(this.#part(".start"), state.name);
    this.#autoOpen = new AutoOpen(state, find(".switch input", HTMLInputElement, this.element));
    this.#replay = new ReplayLink(find(".replay", HTMLAnchorElement, this.element), state.name);
    this.#observer.observe(this.element);
  }

  get name() {
    return this.#state.name;
  }

  remove() {
    this.#observer.disconnect();
    this.#autoOpen.remove();
    this.element.remove();
  }

  /**
   * @param {ScreenState} state
   * @param {number} askedAt
   * @param {number} answeredAt on the relay's clock
   */
  update(state, askedAt, answeredAt) {
    this.#state = state;
    const { width, height, viewers, lease, help, freshness } = state;
    this.#autoOpen.update(state, askedAt);
    this.#replay.update(state);
    const waited = help && lease.holder === "agent" && `Waiting for ${duration(answeredAt - Date.parse(help.asked_at))}`;
    setText(this.#part(".facts"), [waited, width && `${width} × ${height}`, count(viewers, "viewer")].filter(Boolean).join(" · "));
    if (lease.holder !== "agent") return this.#show(null, "", -Infinity);
    this.#askedInLease = help ? "" : lease.reason;
    // That nothing has changed is known only up to when the screen last answered the relay.
    const confirmedAt = askedAt - Math.max(0, answeredAt - Date.parse(freshness.confirmed_at ?? ""));
    if (freshness.state === "live" && this.#shown === versionOf(state) && confirmedAt > this.#provedAt) this.#provedAt = confirmedAt;
  }

  /** @param {boolean} silent whether the relay has stopped answering */
  render(silent) {
    const { desktop, help } = this.#state;
    const age = now() - this.#provedAt;
    const caption = captionOf(this.#state, help?.reason ?? this.#askedInLease, silent, age);
    if (this.#blind && caption.cover.freshness === "live") caption.cover = coverForAdmin;
    const { freshness } = caption.cover;
    this.#starter.offer(Boolean(freshness === "off" && desktop && startable(desktop)));
    this.element.classList.toggle("asking", caption.chip.kind === "help");
    showMarks(this.element, silent ? null : this.#state);
    this.#autoOpen.show(caption);
    this.#live = freshness === "live";
    if (this.#live) this.#refresh();
    // The panel's picture is a viewer's, and judges its own age.
    const lagging = this.#live && age > lagLimit;
    showCaption(this.element, lagging ? { ...caption, cover: coverOfOld(age) } : caption);
  }

  async #refresh() {
    const state = this.#state;
    // Over a slow link the next one must set out sooner, to arrive before this one is too old.
    const rest = Math.min(refreshInterval, lagLimit - 2 * this.#fetchTook);
    const doubtful = this.#shown !== versionOf(state) || now() - this.#provedAt > lagLimit;
    const due = doubtful && now() - this.#askedAt > rest;
    if (!due || this.#fetching || !this.#inView || document.hidden) return;
    this.#fetching = true;
    this.#askedAt = now();
    try {
      const response = await request(`${screenPath(state.name)}/thumbnail`, { timeout: refreshTimeout });
      const bitmap = await createImageBitmap(await response.blob());
      this.#fetchTook = now() - this.#askedAt;
      if (this.#state.lease.epoch === state.lease.epoch) this.#show(bitmap, versionOf(state), this.#askedAt);
    } catch (error) {
      // Otherwise the old preview ages, and render says so.
      this.#blind = error instanceof Refusal && error.code === "forbidden";
    } finally {
      this.#fetching = false;
    }
  }

  /**
   * @param {ImageBitmap | null} bitmap
   * @param {string} version
   * @param {number} provedAt
   */
  #show(bitmap, version, provedAt) {
    this.#shown = version;
    this.#provedAt = provedAt;
    this.#canvas.hidden = !bitmap;
    if (bitmap) Object.assign(this.#canvas, { width: bitmap.width, height: bitmap.height });
    this.#canvas.getContext("bitmaprenderer")?.transferFromImageBitmap(bitmap);
  }

  /** @param {string} selector */
  #part(selector) {
    return element(selector, this.element);
  }
}
