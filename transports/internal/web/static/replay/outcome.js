// Which two pictures show what an entry did.
import { beginningOf, isLook } from "./journal.js";
import { second } from "./time.js";

/** @typedef {import("./journal.js").Entry} Entry */

// How long a screen may take to react.
const patience = 5 * second;

/**
 * Only an action or a takeover is known from its start. Anything else is noticed once it has happened.
 * @param {Entry} entry
 */
export function timeBefore({ type, since }) {
  return since - (type === "action" || type.startsWith("control.") ? 1 : second);
}

/**
 * The last recorded moment before the bot or a person acts again, or patience runs out.
 * @param {Entry} entry
 * @param {Pick<import("./archive.js").Archive, "read" | "survey">} archive
 */
export async function timeAfter(entry, archive) {
  const done = entry.type === "action" ? entry.time : beginningOf(entry);
  const [later, { recorded }] = await Promise.all([
    archive.read({ type: ["action", "control.taken", "control.returned"], since: done, limit: 50 }),
    archive.survey({ start: done, end: done + patience }, 1),
  ]);
  const next = later.find((other) => (other.seq > entry.seq || beginningOf(other) > done) && !isLook(other));
  const bound = Math.min(done + patience, next ? beginningOf(next) : Infinity);
  const end = recorded.findLast(({ start }) => start < bound)?.end ?? done;
  return Math.max(done, Math.min(end, bound) - 1);
}
