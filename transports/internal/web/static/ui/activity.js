import { describeMarks } from "../common/activity.js";
import { Refusal, request, screenPath } from "../common/api.js";
import { element, find, onClick, setText, showPressed } from "../common/dom.js";
import { causes, duration } from "../common/words.js";
import { contents, drawTimeline } from "./timeline.js";

const refreshInterval = 1000;
const timeout = 4000;
const heatCell = 16;
const stillAfter = 3;
const unknown = "–";
const percent = new Intl.NumberFormat("en", { style: "percent" });

/**
 * @typedef {import("../common/activity.js").Marks & {
 *   paused?: "takeover" | "unreachable", idle_seconds: number, changing: number, changes_per_second: number,
 *   content: import("./timeline.js").Content, scrolling: boolean, ignored: object[],
 *   step_seconds: number, timeline: import("./timeline.js").Step[]}} Report
 */

/** The panel about what happens on the screen, with its heatmap. It asks the relay only while it is open. */
export class ActivityPanel {
  #panel = element("#activity");
  #switch = find("#heat-switch", HTMLInputElement);
  #heat = find("#heat", HTMLCanvasElement);
  #path;
  #fetching = false;

  /** @param {string} screen */
  constructor(screen) {
    this.#path = screenPath(screen);
    onClick("#activity-button", () => this.#show(!!this.#panel.hidden));
    onClick("#activity-close", () => {
      this.close();
      element("#activity-button").focus();
    });
    this.#switch.addEventListener("change", () => this.#show(true));
    setInterval(() => this.#refresh(), refreshInterval);
  }

  close() {
    this.#show(false);
  }

  /** @param {boolean} open */
  #show(open) {
    this.#panel.hidden = !open;
    this.#heat.hidden = true;
    showPressed(element("#activity-button"), open);
    this.#refresh();
  }

  async #refresh() {
    if (this.#panel.hidden || document.hidden || this.#fetching) return;
    this.#fetching = true;
    try {
      /** @type {Report} */
      const report = await (await request(`${this.#path}/analytics`, { timeout })).json();
      showVerdict(verdictOn(report));
      showFigures(report.paused ? null : report);
      drawTimeline(report.timeline, report.step_seconds);
      if (this.#switch.checked && !report.paused) await this.#drawHeat();
      else this.#heat.hidden = true;
    } catch (error) {
      const atEdge = error instanceof Refusal && error.status === 403;
      // Old figures must not pass for present ones.
      const [label, detail] = atEdge ? ["Not analysed here", "This relay is an edge; its origin has the figures"] : [causes.link, "The timeline is from before"];
      showVerdict({ kind: "paused", label, detail });
      showFigures(null);
      this.#heat.hidden = true;
    } finally {
      this.#fetching = false;
    }
  }

  async #drawHeat() {
    const bitmap = await createImageBitmap(await (await request(`${this.#path}/heatmap?size=cells`, { timeout })).blob());
    const { width, height } = bitmap;
    const shown = (/** @type {number} */ cells) => `calc(${cells * heatCell}px * var(--scale))`;
    Object.assign(this.#heat, { width, height, hidden: this.#panel.hidden || !this.#switch.checked });
    Object.assign(this.#heat.style, { width: shown(width), height: shown(height) });
    this.#heat.getContext("bitmaprenderer")?.transferFromImageBitmap(bitmap);
  }
}

/** @param {Report} report */
function verdictOn(report) {
  if (report.paused === "takeover") return { kind: "paused", label: "Paused", detail: "Nothing is analysed during a takeover" };
  if (report.paused) return { kind: "paused", label: "Paused", detail: "The screen is not live" };
  const [mark] = describeMarks(report);
  if (mark) return mark;
  if (report.idle_seconds < stillAfter) return { kind: "active", label: "Active", detail: report.scrolling ? "Scrolling" : "The picture is changing" };
  return { kind: "still", label: "Still", detail: report.ignored.length ? "Only a clock or a spinner is moving" : "Nothing is changing" };
}

/** @param {{kind: string, label: string, detail: string}} verdict */
function showVerdict({ kind, label, detail }) {
  element("#verdict").dataset.kind = kind;
  setText(element("#verdict strong"), label);
  setText(element("#verdict span"), detail);
}

/** @param {Report | null} report */
function showFigures(report) {
  const texts = {
    changing: report && share(report.changing),
    rate: report?.changes_per_second.toFixed(1),
    idle: report && (report.idle_seconds < 1 ? "now" : `${duration(report.idle_seconds * 1000)} ago`),
  };
  for (const [name, text] of Object.entries(texts)) setText(element(`#activity [data-figure="${name}"]`), text ?? unknown);
  for (const name of contents) {
    const row = element(`#content [data-series="${name}"]`);
    row.style.setProperty("--share", `${100 * (report?.content[name] ?? 0)}%`);
    setText(element("span", row), report?.changing ? share(report.content[name]) : unknown);
  }
}

/** @param {number} ratio */
function share(ratio) {
  return ratio > 0 && ratio < 0.01 ? "<1%" : percent.format(ratio);
}
