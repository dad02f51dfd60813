// Reads and writes times. All are milliseconds since 1970, and are shown in the browser's own zone.

export const [second, minute, hour, day] = [1000, 60000, 3600000, 86400000];

/** @typedef {{start: number, end: number}} Span */

// In a link, an unescaped + reaches the page as a space.
const grammar = /^(?:(\d{4})-(\d\d)-(\d\d)(?:[T ]|$))?(?:(\d\d?):(\d\d)(?::(\d\d)(?:\.(\d+))?)?(?: ?(Z)|(?: ?([+-])| )([01]\d|2[0-3]):?([0-5]\d))?)?$/i;

/**
 * Reads RFC 3339, or less of it. Without a zone the time is local, and without a date it is the last such time up to `latest`.
 * @param {string} text
 * @param {number} latest
 * @returns {number} NaN if there is no such time
 */
export function parseTime(text, latest) {
  const [matched, year, month, date, hours = 0, minutes = 0, seconds = 0, fraction = "", utc, sign, zoneHours, zoneMinutes] = grammar.exec(text.trim()) ?? [];
  if (!matched || +hours > 23 || +minutes > 59 || +seconds > 59) return NaN;
  const timeOfDay = +hours * hour + +minutes * minute + +seconds * second + +fraction.padEnd(3, "0").slice(0, 3);
  const ahead = utc ? 0 : zoneHours ? (sign === "-" ? -1 : 1) * (+zoneHours * hour + +zoneMinutes * minute) : undefined;
  const on = (/** @type {number} */ midnight) => (ahead === undefined ? fromWallClock(midnight + timeOfDay) : midnight + timeOfDay - ahead);
  if (year) {
    const midnight = Date.UTC(+year, +month - 1, +date);
    return +year > 1970 && +year < 9999 && toISO(midnight).startsWith(`${year}-${month}-${date}`) ? on(midnight) : NaN;
  }
  const today = Math.floor((latest + (ahead ?? zoneAhead(latest))) / day) * day;
  return on(today) <= latest ? on(today) : on(today - day);
}

/**
 * How far the local clock is ahead of UTC.
 * @param {number} time
 */
export function zoneAhead(time) {
  return -new Date(time).getTimezoneOffset() * minute;
}

/**
 * When the local clock reads what UTC's reads at the time given.
 * @param {number} reading
 */
export function fromWallClock(reading) {
  return new Date(toISO(reading).slice(0, -1)).getTime();
}

/** @param {number} time */
export function toISO(time) {
  return new Date(time).toISOString();
}

/**
 * The local time as 2026-12-25 03:12:00, which parseTime reads.
 * @param {number} time
 */
export function typeable(time) {
  return toISO(time + zoneAhead(time)).slice(0, 19).replace("T", " ");
}

/** @param {number} time */
export function clock(time) {
  return typeable(time).slice(11);
}

/** @param {number} time */
export function preciseClock(time) {
  return clock(time) + toISO(time).slice(19, 21);
}

const dates = new Intl.DateTimeFormat(undefined, { weekday: "short", day: "numeric", month: "short", year: "numeric" });
const shortDates = new Intl.DateTimeFormat(undefined, { day: "numeric", month: "short" });
const zones = new Intl.DateTimeFormat(undefined, { timeZoneName: "short" });

export const longDate = dates.format;
export const shortDate = shortDates.format;
export const zoneName = zones.resolvedOptions().timeZone;

/**
 * The zone's short name, which summer time changes.
 * @param {number} time
 */
export function zoneAt(time) {
  return zones.formatToParts(time).find(({ type }) => type === "timeZoneName")?.value ?? zoneName;
}

/** @param {number} time */
export function inFull(time) {
  return `${longDate(time)}, ${clock(time)} ${zoneAt(time)}`;
}
