// What the wall says of a screen, on its card and on the open panel alike.
import { headings } from "../common/desktop.js";
import { element, setText } from "../common/dom.js";
import { causes, lastSeen, whoHolds } from "../common/words.js";
import { waitingIn } from "./requests.js";

/**
 * @typedef {{freshness: string, heading?: string, detail?: string}} Cover what lies over the picture unless it is "live"
 * @typedef {{asked: string, stated: string}} Reasons the bot's request, and a person's own reason for a takeover
 * @typedef {{chip: {kind: string, label: string}, cover: Cover, reasons: Reasons}} Caption
 */

/**
 * @param {import("./card.js").ScreenState} state
 * @param {string} asked the bot's request
 * @param {boolean} silent whether the relay has stopped answering
 * @param {number} age of the last picture seen
 * @returns {Caption}
 */
export function captionOf(state, asked, silent, age) {
  const { lease } = state;
  return {
    chip: waitingIn(state) ? { kind: "help", label: "Bot asks for help" } : whoHolds(lease),
    cover: coverOf(state, silent, age),
    reasons: { asked, stated: lease.reason === asked ? "" : lease.reason },
  };
}

/**
 * @param {import("./card.js").ScreenState} state
 * @param {boolean} silent
 * @param {number} age
 * @returns {Cover}
 */
function coverOf({ freshness: { state: freshness }, lease, desktop }, silent, age) {
  if (silent) return { freshness: "link", heading: causes.link, detail: lastSeen(age) };
  if (freshness === "offline" && desktop && desktop.state !== "running") {
    return { freshness: "off", heading: headings[desktop.state], detail: desktop.message?.replaceAll("`", "") };
  }
  if (freshness !== "live") return { freshness, heading: causes[freshness], detail: lastSeen(age) };
  if (lease.holder !== "agent") return { freshness: "withheld", heading: "Preview hidden", detail: "A person has taken over" };
  return { freshness };
}

/** @type {Cover} */
export const coverForAdmin = { freshness: "withheld", heading: "No live picture for an admin token", detail: "Use a watch or control link" };

/**
 * For a live screen whose preview is old, or has yet to come.
 * @param {number} age
 * @returns {Cover}
 */
export function coverOfOld(age) {
  return age === Infinity ? { freshness: "loading" } : { freshness: "behind", heading: "Refreshing…", detail: lastSeen(age) };
}

/**
 * @param {HTMLElement} place a card or the panel
 * @param {Caption} caption
 */
export function showCaption(place, { chip, cover: { freshness, heading = "", detail = "" }, reasons }) {
  const badge = element(".chip", place);
  if (badge.dataset.kind !== chip.kind) badge.dataset.kind = chip.kind;
  setText(element("span", badge), chip.label);
  if (place.dataset.freshness !== freshness) place.dataset.freshness = freshness;
  setText(element(".cover strong", place), heading);
  setText(element(".cover span", place), detail);
  for (const [kind, text] of Object.entries(reasons)) {
    element(`.${kind}`, place).toggleAttribute("hidden", !text);
    setText(element(`.${kind} span`, place), text);
  }
}
