// Keeps a screen's page of the same build as its relay, since their protocol may change in any release.

export const build = document.documentElement.dataset.build ?? "";

export let reloading = false;

/**
 * Fetches the relay's own page in place of this one. It tries once for each build, since a cache on the way may
 * bring the same page again.
 */
export function reloadOutdated() {
  const key = `screenrelay outdated ${location.pathname}`;
  if (sessionStorage.getItem(key) === build) return;
  sessionStorage.setItem(key, build);
  reloading = true;
  location.reload();
}
