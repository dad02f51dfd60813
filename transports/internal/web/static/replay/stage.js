import { element, setText, showPressed } from "../common/dom.js";
import { Pane } from "./pane.js";
import { clock, longDate, shortDate, zoneAt } from "./time.js";
import { Trail } from "./trail.js";
import { describe, kindOf } from "./words.js";

/** @typedef {import("./journal.js").Entry} Entry */

/** The pictures, the mark that says when they are from, and the caption under them. */
export class Stage {
  main;
  second;
  #screen;
  #explain;
  #trail = new Trail();

  /**
   * @param {string} screen
   * @param {import("./archive.js").Archive} archive
   * @param {(absent: string, time: number) => string[]} explain why there is no picture
   * @param {() => void} changed
   */
  constructor(screen, archive, explain, changed) {
    this.#screen = screen;
    this.#explain = explain;
    this.main = new Pane(archive, changed);
    this.second = new Pane(archive, changed);
    [this.main.canvas.id, this.second.canvas.id, this.second.element.hidden] = ["canvas", "canvas-after", true];
    element("#panes").append(this.main.element, this.second.element);
    element("#name").textContent = screen;
    document.title = `Replay · ${screen} · screenrelay`;
  }

  /** @returns {{problem: string, error?: unknown}} why a picture that should show does not */
  get failure() {
    const { state } = this.main.projector;
    return state.problem || this.second.element.hidden ? state : this.second.projector.state;
  }

  /**
   * @param {import("./player.js").Player} player
   * @param {Entry[]} actions those around the playhead
   */
  renderPictures({ chosen, side, times }, actions) {
    const { state } = this.main.projector;
    this.#stamp(state.at);
    this.second.element.hidden = !chosen || side !== "both";
    if (!chosen) return this.#renderPane(this.main, "", this.#trail.marked(actions, state, performance.now()), state.waiting);
    // Until its picture has come, a pane still shows another moment, which must get neither the label nor the mark.
    const show = (/** @type {Pane} */ pane, /** @type {"before" | "after"} */ which) => {
      const { at, waiting, problem } = pane.projector.state;
      const ready = at === times[which] && !waiting;
      this.#renderPane(pane, ready ? { before: "Before", after: "After" }[which] : "", ready ? [chosen] : [], !ready && !problem);
      pane.element.classList.toggle("unready", !ready && pane === this.second);
    };
    show(this.main, side === "after" ? "after" : "before");
    if (side === "both") show(this.second, "after");
  }

  /**
   * @param {Entry | undefined} entry the chosen one, or else the last before the playhead
   * @param {string} side which of its sides shows, if any
   * @param {boolean} ended
   */
  renderCaption(entry, side, ended) {
    const [caption, { what = "", detail = "", origin = "" }] = [element("#caption"), entry ? describe(entry) : {}];
    [caption.hidden, element("#ended").hidden, element("#sides").hidden] = [ended, !ended, !entry];
    caption.dataset.kind = entry ? kindOf(entry) : "";
    setText(element("strong", caption), what);
    setText(element("small", caption), detail);
    setText(element("#origin"), origin);
    element("p", caption).ariaLive = side ? "polite" : "off";
    for (const button of element("#sides").querySelectorAll("button")) showPressed(button, button.value === side);
  }

  /**
   * @param {Pane} pane
   * @param {string} label
   * @param {Entry[]} marked
   * @param {boolean} waiting
   */
  #renderPane(pane, label, marked, waiting) {
    const { at, absent } = pane.projector.state;
    pane.render({ label, marked, waiting, words: absent ? this.#explain(absent, at) : [] });
  }

  /** @param {number} at the time of the picture itself, never that of one on its way */
  #stamp(at) {
    if (!at) return;
    setText(element("#stamp-time"), clock(at));
    setText(element("#stamp-date"), longDate(at));
    setText(element("#stamp-zone"), zoneAt(at));
    const title = `Replay ${shortDate(at)}, ${clock(at)} · ${this.#screen} · screenrelay`;
    if (document.title !== title) document.title = title;
  }
}
