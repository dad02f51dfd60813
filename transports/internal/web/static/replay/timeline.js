import { element, find, onClick, setText } from "../common/dom.js";
import { followFingers, wheelZoom } from "./fingers.js";
import { lengthOf, ticks, within, zoomed } from "./scale.js";
import { clock, inFull, shortDate } from "./time.js";

/** @typedef {import("./time.js").Span} Span */

// In CSS pixels: one bar of activity, the room of a label, and the least width of a spell.
const [barWidth, labelWidth, leastWidth] = [4, 88, 3];
// The lanes, as top and height in the drawing's 100 units.
const lanes = { whole: [0, 100], help: [0, 12], stuck: [13, 12], actions: [29, 17], activity: [50, 50] };

/** The timeline: what happened when, the playhead, and the gestures that move either. */
export class Timeline {
  #track = element("#track");
  #archive;
  #landmarks;
  #listener;
  /** @type {Span} */
  #whole = { start: 0, end: 1 };
  /** @type {Span | null} null for the whole, however that grows */
  #part = null;
  /** @type {import("./archive.js").Survey | null} */
  #survey = null;
  #surveying = false;
  /** @type {Span | null} */
  #selection = null;
  #at = NaN;

  /**
   * @param {import("./archive.js").Archive} archive
   * @param {import("./landmarks.js").Landmarks} landmarks
   * @param {{scrubbed(time: number): void, failed(error: unknown): void}} listener
   */
  constructor(archive, landmarks, listener) {
    this.#archive = archive;
    this.#landmarks = landmarks;
    this.#listener = listener;
    this.#attachGestures();
    onClick("#closer", () => this.zoom(3));
    onClick("#farther", () => this.zoom(1 / 3));
    onClick("#all", () => this.show(this.#whole));
    new ResizeObserver(() => this.#update()).observe(this.#track);
  }

  get view() {
    return this.#part ?? this.#whole;
  }

  /** @param {Span} kept all that there is to show, which grows */
  setExtent(kept) {
    this.#whole = within(kept.start, Infinity, kept);
    this.#update();
  }

  /** @param {Span} span */
  show(span) {
    this.#part = lengthOf(span) < lengthOf(this.#whole) ? within(span.start, lengthOf(span), this.#whole) : null;
    this.#update();
  }

  /**
   * @param {number} factor
   * @param {number} [around] by default the playhead, or the middle if that is out of view
   */
  zoom(factor, around) {
    const { start, end } = this.view;
    this.show(zoomed(this.view, factor, around ?? (this.#at >= start && this.#at <= end ? this.#at : (start + end) / 2), this.#whole));
  }

  /**
   * Moves the playhead by a share of the view.
   * @param {number} share
   */
  nudge(share) {
    this.moveBy(share * lengthOf(this.view));
  }

  /** @param {number} time */
  moveBy(time) {
    this.#listener.scrubbed(Math.min(Math.max(this.#at + time, this.#whole.start), this.#whole.end - 1));
  }

  /** @param {Span | null} span what a video is to hold */
  select(span) {
    this.#selection = span;
    this.#draw();
  }

  /**
   * A playhead that leaves the view takes it along.
   * @param {number} at
   */
  setPlayhead(at) {
    if (at === this.#at) return;
    this.#at = at;
    const [{ start, end }, length] = [this.view, lengthOf(this.view)];
    if (this.#part && (at < start || at > end)) this.show({ start: at - length / 2, end: at + length / 2 });
    this.#placePlayhead();
  }

  #attachGestures() {
    const scrub = (/** @type {{x: number}} */ { x }) => this.#listener.scrubbed(this.#timeAt(x));
    /** @type {import("./fingers.js").Listener["pinched"]} */
    const pinched = (factor, around, by) => {
      this.zoom(factor, this.#timeAt(around.x));
      this.#pan(-by.x);
    };
    followFingers(this.#track, { tapped: scrub, dragged: scrub, pinched });
    followFingers(element("#axis"), { tapped: scrub, dragged: (_, by) => this.#pan(-by.x), pinched });
    element("#ruler").addEventListener("wheel", (event) => {
      event.preventDefault();
      if (Math.abs(event.deltaX) > Math.abs(event.deltaY)) this.#pan(event.deltaX);
      else if (event.shiftKey) this.#pan(event.deltaY);
      else this.zoom(wheelZoom(event), this.#timeAt(event.x));
    });
    this.#track.addEventListener("pointermove", ({ x }) => {
      const [time, hint] = [this.#timeAt(x), element("#hint")];
      setText(hint, `${shortDate(time)}, ${clock(time)}`);
      hint.style.setProperty("--share", String(this.#shareOf(time)));
    });
  }

  /** @param {number} pixels */
  #pan(pixels) {
    const [{ start, end }, by] = [this.view, (pixels / this.#track.clientWidth) * lengthOf(this.view)];
    if (this.#part) this.show({ start: start + by, end: end + by });
  }

  /** @param {number} x of the page */
  #timeAt(x) {
    const { left, width } = this.#track.getBoundingClientRect();
    return this.view.start + Math.min(Math.max((x - left) / width, 0), 1) * (lengthOf(this.view) - 1);
  }

  /** @param {number} time */
  #shareOf(time) {
    return (time - this.view.start) / lengthOf(this.view);
  }

  /** Draws at once from what is known, and again when the relay has told of this very view. */
  async #update() {
    if (!this.#whole.start || !this.#track.clientWidth) return;
    this.#draw();
    const [view, buckets] = [this.view, Math.min(2000, Math.ceil(this.#track.clientWidth / barWidth))];
    if (this.#surveying || this.#knows(view, buckets)) return;
    this.#surveying = true;
    try {
      this.#survey = { ...(await this.#archive.survey(view, buckets)), ...view };
    } catch (error) {
      return this.#listener.failed(error);
    } finally {
      this.#surveying = false;
    }
    this.#update();
  }

  /**
   * A view that has moved by less than half a bar, as the whole does while it grows, is not asked for again.
   * @param {Span} view
   * @param {number} buckets
   */
  #knows(view, buckets) {
    const [survey, tolerance] = [this.#survey, lengthOf(view) / buckets / 2];
    return survey && Math.abs(survey.start - view.start) < tolerance && Math.abs(survey.end - view.end) < tolerance;
  }

  #draw() {
    const [width, survey, { spells }] = [this.#track.clientWidth, this.#survey, this.#landmarks];
    const x = (/** @type {number} */ time) => Math.min(Math.max(this.#shareOf(time), 0), 1) * width;
    const box = (/** @type {number} */ left, /** @type {number} */ across, /** @type {number[]} */ [top, height]) => `M${left} ${top}h${across}v${height}h${-across}z`;
    const bands = (/** @type {Span[]} */ spans, /** @type {number[]} */ lane, least = leastWidth) => spans
      .filter(({ start, end }) => end > this.view.start && start < this.view.end)
      .map(({ start, end }) => box(x(start), Math.max(x(end) - x(start), least), lane));
    /**
     * @param {number[]} values
     * @param {(left: number, across: number, value: number) => string} bar
     */
    const bars = (values, bar) => values.map((value, index) => {
      if (!survey || !value) return "";
      const [left, right] = [index, index + 1].map((edge) => x(survey.start + (edge / values.length) * lengthOf(survey)));
      return right > left ? bar(left, right - left, value) : "";
    });
    const [top, height] = lanes.activity;
    const shapes = {
      gap: bands(survey ? gapsOf(survey) : [], lanes.whole, 1),
      takeover: bands(survey?.takeovers ?? [], lanes.whole),
      help: bands(spells.help, lanes.help),
      stuck: bands(spells.stuck, lanes.stuck),
      action: bars(survey?.actions ?? [], (left, across) => box(left + across / 2 - 1, 2, lanes.actions)),
      activity: bars(survey?.activity ?? [], (left, across, value) => {
        const tall = height * Math.sqrt(value / 100); // so that typing shows beside a change of page
        return box(left, Math.max(across - 1, 1), [top + height - tall, tall]);
      }),
      selection: bands(this.#selection ? [this.#selection] : [], lanes.whole),
    };
    find("svg", SVGElement, this.#track).setAttribute("viewBox", `0 0 ${width} 100`);
    for (const [kind, parts] of Object.entries(shapes)) find(`[data-kind=${kind}]`, SVGElement, this.#track).setAttribute("d", parts.join(""));
    element("#axis").replaceChildren(...ticks(this.view, Math.max(2, width / labelWidth)).map(({ time, label }) => {
      const tick = Object.assign(document.createElement("span"), { textContent: label });
      tick.style.left = `${100 * this.#shareOf(time)}%`;
      return tick;
    }));
    this.#placePlayhead();
  }

  #placePlayhead() {
    if (!this.#at) return;
    const [share, playhead] = [this.#shareOf(this.#at), element("#playhead")];
    playhead.hidden = share < 0 || share > 1;
    playhead.style.left = `${100 * share}%`;
    this.#track.ariaValueNow = (100 * Math.min(Math.max(share, 0), 1)).toFixed(1);
    this.#track.ariaValueText = inFull(this.#at);
  }
}

/**
 * What lies between the recorded spans and the takeovers.
 * @param {import("./archive.js").Survey} survey
 */
function gapsOf({ start, end, recorded, takeovers }) {
  const spans = [...recorded, ...takeovers].sort((a, b) => a.start - b.start);
  const ends = [start, ...spans.map((span) => span.end)];
  return ends.map((from, index) => ({ start: from, end: spans[index]?.start ?? end })).filter((gap) => lengthOf(gap) > 0);
}
