// Keeps a screen's page of the same build as its relay, since their protocol may change in any release.
import { root } from "./api.js";

export const build = document.documentElement.dataset.build ?? "";

export let reloading = false;

/**
 * Fetches the relay's own page in place of this one. It does not try again if that brings the same build, as a
 * cache on the way may. The note of that is in the history, which a frame has even when it is denied storage.
 */
export function reloadOutdated() {
  if (history.state?.outdated === build) return;
  history.replaceState({ outdated: build }, "");
  reloading = true;
  location.reload();
}

/** The relay has accepted this build, so a later refusal is news. */
export function noteUpToDate() {
  if (history.state) history.replaceState(null, "");
}

/**
 * Fetches the code that only an embedded page needs.
 * @returns {Promise<typeof import("../embed.js")>}
 */
export function loadEmbedding() {
  return import(new URL(`static/embed-${build}.js`, root).href);
}
