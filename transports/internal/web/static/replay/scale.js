// The arithmetic of the timeline: which span it shows, and where its labels go.
import { clock, day, fromWallClock, hour, minute, second, shortDate, zoneAhead } from "./time.js";

/** @typedef {import("./time.js").Span} Span */

const shortest = 5 * second;
const steps = [
  ...[1, 2, 5, 10, 15, 30].flatMap((count) => [count * second, count * minute]),
  ...[1, 2, 3, 6, 12].map((count) => count * hour),
  ...[1, 2, 7, 14, 28, 91, 364].map((count) => count * day),
].sort((a, b) => a - b);

/** @param {Span} span */
export function lengthOf({ start, end }) {
  return end - start;
}

/**
 * The span of about that start and length that lies within the whole.
 * @param {number} start
 * @param {number} length
 * @param {Span} whole
 * @returns {Span}
 */
export function within(start, length, whole) {
  const fitting = Math.round(Math.max(shortest, Math.min(length, lengthOf(whole))));
  const from = Math.round(Math.min(Math.max(start, whole.start), whole.end - fitting));
  return { start: from, end: from + fitting };
}

/**
 * @param {Span} view
 * @param {number} factor above 1 to come closer
 * @param {number} around the time that stays put
 * @param {Span} whole
 */
export function zoomed(view, factor, around, whole) {
  const length = Math.max(shortest, lengthOf(view) / factor);
  return within(around - ((around - view.start) / lengthOf(view)) * length, length, whole);
}

/**
 * Round local times within a view. Midnight is labelled with its date.
 * @param {Span} view
 * @param {number} most
 */
export function ticks(view, most) {
  const step = steps.find((each) => each * most >= lengthOf(view)) ?? lengthOf(view);
  const ahead = zoneAhead(view.start);
  const found = [];
  for (let reading = Math.ceil((view.start + ahead) / step) * step; reading - ahead <= view.end; reading += step) {
    // Summer time shifts the long steps. Short ones run evenly through it.
    const time = step > hour ? fromWallClock(reading) : reading - ahead;
    found.push({ time, label: clock(time) === "00:00:00" ? shortDate(time) : clock(time).slice(0, step < minute ? 8 : 5) });
  }
  return found;
}
