// Keeps a screen's page of the same build as its relay, since their protocol may change in any release.

export const build = document.documentElement.dataset.build ?? "";

export let reloading = false;

const key = `screenrelay outdated ${location.pathname}`;

/**
 * Fetches the relay's own page in place of this one. It does not try again if that brings the same build, as a
 * cache on the way may.
 */
export function reloadOutdated() {
  if (sessionStorage.getItem(key) === build) return;
  sessionStorage.setItem(key, build);
  reloading = true;
  location.reload();
}

/** The relay has accepted this build, so a later refusal is news. */
export function noteUpToDate() {
  sessionStorage.removeItem(key);
}
