// Draws the activity panel's timeline.
import { element, find, setText } from "../common/dom.js";

/**
 * @typedef {{text: number, photo: number, motion: number, scroll: number}} Content
 * @typedef {{start: string, changing?: Content, actions?: number, stuck?: boolean, blank?: boolean, paused?: string}} Step
 */

export const contents = /** @type {const} */ (["text", "photo", "motion", "scroll"]);
const height = 100;
const actionLane = 10;
// A typed letter must show beside a video.
const leastBar = 3;

/**
 * @param {Step[]} steps oldest first
 * @param {number} stepSeconds
 */
export function drawTimeline(steps, stepSeconds) {
  const minutes = Math.max(1, Math.ceil((steps.length * stepSeconds) / 60));
  const places = (minutes * 60) / stepSeconds;
  const chart = find("#timeline", SVGSVGElement);
  chart.setAttribute("viewBox", `${steps.length - places} 0 ${places} ${height}`);
  chart.replaceChildren(...steps.flatMap((step, x) => [...bands(step, x), ...bars(step, x)]));
  setText(element("#timeline-start"), `${minutes} min ago`);
}

/**
 * @param {Step} step
 * @param {number} x
 */
function bands(step, x) {
  const state = /** @type {const} */ (["paused", "stuck", "blank"]).find((name) => step[name]);
  return [
    ...(state ? [box(state, { x, y: 0, width: 1, height })] : []),
    ...(step.actions ? [box("action", { x: x + 0.25, y: height - actionLane + 3, width: 0.5, height: actionLane - 5 })] : []),
  ];
}

/**
 * A stack whose height is the square root of the share, since most changes are small.
 * @param {Step} step
 * @param {number} x
 */
function bars({ changing }, x) {
  if (!changing) return [];
  const share = contents.reduce((sum, name) => sum + changing[name], 0);
  const whole = Math.max(leastBar, Math.sqrt(Math.min(1, share)) * (height - actionLane));
  let y = height - actionLane;
  return contents.filter((name) => changing[name] > 0).map((name) => {
    const part = (whole * changing[name]) / share;
    y -= part;
    return box(name, { x: x + 0.1, y, width: 0.8, height: part });
  });
}

/**
 * @param {string} series
 * @param {Record<"x" | "y" | "width" | "height", number>} place
 */
function box(series, place) {
  const rect = document.createElementNS("http://www.w3.org/2000/svg", "rect");
  rect.dataset.series = series;
  for (const [name, value] of Object.entries(place)) rect.setAttribute(name, String(value));
  return rect;
}
