// The lack of a picture, in plain words.
import { duration } from "../common/words.js";
import { clock, inFull } from "./time.js";

/**
 * @typedef {object} Holdings what the relay has of the screen as a whole
 * @property {number} now
 * @property {boolean} recording
 * @property {import("./time.js").Span | null} recorded from the first picture to the last
 * @property {import("./archive.js").Takeover[]} takeovers
 */

/**
 * Why there is no picture of a time: a heading, and lines to go under it.
 * @param {string} absent as the projector has it
 * @param {number} time
 * @param {import("./landmarks.js").Landmarks} landmarks
 * @param {Holdings} holdings
 */
export function describeAbsence(absent, time, landmarks, { now, recording, recorded, takeovers }) {
  const [held, stopped, stale] = [landmarks.at("takeover", time), landmarks.at("stopped", time), landmarks.at("stale", time)];
  const takeover = held ? { ...held.entry, ...held } : takeovers.findLast(({ start, end }) => start <= time && time <= end);
  if (time > now) return ["That time has not come yet", `By the relay’s clock it is ${inFull(now)}.`];
  if (takeover || absent === "takeover") return describeTakeover(takeover);
  if (!recording && !(recorded && time < recorded.end)) {
    return ["Recording is off", "The history works without it. For pictures, set “record: true” in the relay’s settings or start it with --record."];
  }
  if (!recorded) return ["Nothing is recorded yet", "Recording is on, and begins when the screen has a picture."];
  if (time < recorded.start) return ["Nothing is kept from this time", `The oldest picture is from ${inFull(recorded.start)}.`];
  if (stopped) return ["The desktop was off", during(stopped)];
  if (stale || absent === "stale") return ["The screen was not answering", stale ? during(stale) : "", "Its picture was not known."];
  return ["Nothing was recorded at this time", "The relay was not running, or not recording."];
}

/** @param {import("./archive.js").Takeover | undefined} takeover */
function describeTakeover(takeover) {
  const promise = "Nothing of a takeover is recorded.";
  if (!takeover) return ["A person was in control", promise];
  const { name, reason, damage } = takeover;
  return [damage ? "The bot was locked out" : `${name || "Someone"} was in control`, during(takeover), reason || damage ? `Reason: ${reason || damage}` : "", promise];
}

/** @param {import("./time.js").Span} span */
function during({ start, end }) {
  return end === Infinity ? `Since ${inFull(start)}` : `From ${clock(start)} to ${clock(end)} (${duration(end - start)})`;
}
