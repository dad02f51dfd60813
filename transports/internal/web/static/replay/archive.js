// What the relay keeps of one screen.
import { Refusal, request, screenPath } from "../common/api.js";
import { toISO } from "./time.js";

const timeout = 15000;

/**
 * @typedef {import("./time.js").Span} Span
 * @typedef {Span & {name?: string, reason?: string, damage?: string}} Takeover
 *
 * @typedef {object} Survey what S/timeline tells of a span
 * @property {number} start
 * @property {number} end
 * @property {Span | null} kept the extent of all that is kept, inside the span or not
 * @property {number} now on the relay's clock
 * @property {boolean} recording
 * @property {Span[]} recorded
 * @property {Takeover[]} takeovers
 * @property {number[]} activity from 0 to 100, for each equal part of the span
 * @property {number[]} actions likewise, a count
 */

export class Archive {
  #path;

  /** @param {string} screen */
  constructor(screen) {
    this.#path = screenPath(screen);
  }

  /**
   * @param {string} path below the screen's
   * @param {{signal: AbortSignal}} options
   */
  request = (path, { signal }) => request(`${this.#path}/${path}`, { signal });

  /** @type {import("./journal.js").Read} */
  read = async (query) => {
    const { events } = await this.#get("history", query);
    return events.map((/** @type {{time: string, since?: string}} */ event) => ({
      ...event,
      time: Date.parse(event.time),
      since: Date.parse(event.since ?? event.time),
    }));
  };

  /**
   * @param {Partial<Span>} span an edge that is left out is that of all that is kept
   * @param {number} buckets
   * @returns {Promise<Survey>}
   */
  async survey(span, buckets) {
    const answer = await this.#get("timeline", { since: span.start, until: span.end, buckets });
    return {
      ...answer,
      ...parseSpan(answer),
      kept: answer.first ? parseSpan({ start: answer.first, end: answer.last }) : null,
      now: Date.parse(answer.now),
      recorded: answer.recorded.map(parseSpan),
      takeovers: answer.takeovers.map((/** @type {{start: string, end: string}} */ takeover) => ({ ...takeover, ...parseSpan(takeover) })),
    };
  }

  /**
   * @param {string} route
   * @param {Record<string, unknown>} query
   */
  async #get(route, query) {
    return (await this.request(`${route}?${queryOf(query)}`, { signal: AbortSignal.timeout(timeout) })).json();
  }
}

/**
 * Leaves out what is undefined, and writes since and until as times.
 * @param {Record<string, unknown>} fields
 */
export function queryOf(fields) {
  const given = Object.entries(fields).filter(([, value]) => value !== undefined);
  return new URLSearchParams(given.map(([name, value]) => [name, name === "since" || name === "until" ? toISO(Number(value)) : String(value)]));
}

/** @param {unknown} error of a request */
export function explain(error) {
  return error instanceof Refusal ? `The relay answers: ${error.message}` : "Can’t reach the relay.";
}

/** @param {{start: string, end: string}} span */
function parseSpan({ start, end }) {
  return { start: Date.parse(start), end: Date.parse(end) };
}
