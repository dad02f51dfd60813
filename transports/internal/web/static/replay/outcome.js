// Which two pictures show what an entry did.
import { second } from "./time.js";

/** @typedef {import("./journal.js").Entry} Entry */

// How long a screen may take to react.
const patience = 5 * second;
// These change nothing, so the screen's reaction to an earlier action goes on through them.
const looks = ["screenshot", "zoom", "cursor_position", "wait"];

/**
 * An event that is only noticed once it has happened, such as a navigation, gets a head start.
 * @param {Entry} entry
 */
export function timeBefore({ type, since, time }) {
  return type === "action" || since < time ? since - 1 : time - second;
}

/**
 * The last recorded moment before the bot or a person acts again, or patience runs out.
 * @param {Entry} entry
 * @param {Pick<import("./archive.js").Archive, "read" | "survey">} archive
 */
export async function timeAfter({ seq, time }, archive) {
  const [following, { recorded }] = await Promise.all([
    archive.read({ type: ["action", "control.taken", "control.returned"], after: seq, limit: 50 }),
    archive.survey({ start: time, end: time + patience }, 1),
  ]);
  const next = following.find(({ action = "" }) => !looks.includes(action));
  const bound = Math.min(time + patience, next?.since ?? Infinity);
  const end = recorded.findLast(({ start }) => start < bound)?.end ?? time;
  return Math.max(time, Math.min(end, bound) - 1);
}
