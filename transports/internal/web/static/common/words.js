// What the wall and a screen's page both say.

/**
 * Why a picture is not live: the relay is unreachable, the screen does not
 * answer it, the screen is not connected to it, or this viewer lags.
 * @typedef {"link" | "stale" | "offline" | "behind"} Cause
 */

/** @type {Record<Cause, string>} */
export const causes = {
  link: "Can’t reach the relay",
  stale: "The screen is not responding",
  offline: "The screen is offline",
  behind: "This viewer has fallen behind",
};

/** @param {number} age in milliseconds; Infinity when nothing was ever seen */
export function lastSeen(age) {
  return Number.isFinite(age) ? `Last image seen ${duration(age)} ago` : "No image yet";
}

/** @param {number} milliseconds */
export function duration(milliseconds) {
  const seconds = Math.max(1, Math.round(milliseconds / 1000));
  if (seconds < 60) return `${seconds} s`;
  if (seconds < 3600) return `${Math.floor(seconds / 60)} min`;
  return `${Math.floor(seconds / 3600)} h ${Math.floor(seconds / 60) % 60} min`;
}

/** @param {{holder: string, name?: string, mine?: boolean}} lease */
export function whoHolds({ holder, name, mine }) {
  if (holder === "agent") return { kind: "bot", label: "Bot is in control" };
  if (mine) return { kind: "you", label: "You are in control" };
  return { kind: "other", label: `${name || "Someone"} is in control` };
}

/**
 * @param {number} number
 * @param {string} noun
 */
export function count(number, noun) {
  return `${number} ${noun}${number === 1 ? "" : "s"}`;
}

/** @param {number} size */
export function bytes(size) {
  const step = Math.min(3, Math.floor(Math.log10(size || 1) / 3));
  return `${Number((size / 1000 ** step).toPrecision(3))} ${["B", "kB", "MB", "GB"][step]}`;
}
