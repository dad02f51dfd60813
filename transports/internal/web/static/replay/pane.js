import { element, find, instantiate, setText } from "../common/dom.js";
import { Viewport } from "../ui/viewport.js";
import { followFingers, wheelZoom } from "./fingers.js";
import { Projector } from "./projector.js";
import { preciseClock } from "./time.js";

/** @typedef {import("./journal.js").Entry} Entry */

/** One recorded picture, with the bot's clicks marked on it, or the words that stand in for it. */
export class Pane {
  element = instantiate("#pane");
  canvas = find("canvas", HTMLCanvasElement, this.element);
  projector;
  #picture = element(".picture", this.element);
  #viewport;
  #fitted = true;
  /** What is laid out and drawn already. */
  #shown = { size: "", marks: "", words: "" };

  /**
   * @param {import("./archive.js").Archive} archive
   * @param {() => void} onChange
   */
  constructor({ request }, onChange) {
    const scroller = element(".scroller", this.element);
    this.projector = new Projector({ canvas: this.canvas, request, onChange });
    const viewport = (this.#viewport = new Viewport(scroller, this.#picture, this.canvas, (fitted) => (this.#fitted = fitted)));
    followFingers(scroller, {
      dragged: (_, by) => viewport.pan(-by.x, -by.y),
      pinched(factor, around, by) {
        viewport.zoom(factor, around);
        viewport.pan(-by.x, -by.y);
      },
      tapped: (at, again) => again && this.toggleZoom(at),
    });
    scroller.addEventListener("wheel", (event) => {
      if (!event.ctrlKey) return;
      event.preventDefault();
      viewport.zoom(wheelZoom(event), event);
    });
    element("button", this.element).onclick = () => viewport.fit();
  }

  /** @param {import("./fingers.js").Point} [around] */
  toggleZoom(around) {
    const { x, y, width, height } = this.element.getBoundingClientRect();
    if (!this.#fitted) this.#viewport.fit();
    else this.#viewport.zoom(Math.max(1.5, 1 / this.#viewport.scale), around ?? { x: x + width / 2, y: y + height / 2 });
  }

  /**
   * @param {{label: string, marked: Entry[], words: string[], waiting: boolean}} view with words, there is no picture
   */
  render({ label, marked, words, waiting }) {
    const { at, absent, exact, playing } = this.projector.state;
    this.element.classList.toggle("waiting", waiting);
    this.#picture.hidden = !at || Boolean(absent);
    element(".coarse", this.element).hidden = exact || playing;
    element(".side", this.element).hidden = !label;
    setText(element(".side", this.element), `${label} · ${preciseClock(at)}`);
    const shown = { size: `${this.canvas.width}×${this.canvas.height}`, marks: marked.map(({ seq }) => seq).join(), words: words.join("\n") };
    if (shown.size !== this.#shown.size) this.#viewport.layOut();
    if (shown.size !== this.#shown.size || shown.marks !== this.#shown.marks) this.#mark(marked);
    if (shown.words !== this.#shown.words) this.#say(words);
    this.#shown = shown;
  }

  /**
   * Places are shares of the picture, so they hold at any scale.
   * @param {Entry[]} entries
   */
  #mark(entries) {
    const share = (/** @type {number[]} */ [x, y]) => [`${(100 * (x + 0.5)) / this.canvas.width}%`, `${(100 * (y + 0.5)) / this.canvas.height}%`];
    const marks = entries.flatMap(({ coordinate, start_coordinate: start }) => {
      if (!coordinate) return [];
      const [mark, [x1, y1], [x2, y2]] = [instantiate("#mark"), share(start ?? coordinate), share(coordinate)];
      for (const line of mark.querySelectorAll("line")) for (const [name, value] of Object.entries({ x1, y1, x2, y2 })) line.setAttribute(name, value);
      Object.assign(element("i", mark).style, { left: x2, top: y2 });
      return [mark];
    });
    element(".marks", this.element).replaceChildren(...marks);
  }

  /** @param {string[]} words */
  #say([heading, ...lines]) {
    const paragraph = (/** @type {string} */ tag, /** @type {string} */ textContent) => Object.assign(document.createElement(tag), { textContent });
    const absence = element(".absence", this.element);
    absence.hidden = !heading;
    absence.replaceChildren(...(heading ? [paragraph("h2", heading), ...lines.map((line) => paragraph("p", line))] : []));
  }
}
