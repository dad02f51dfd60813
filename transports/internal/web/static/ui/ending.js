// Tells a holder who ended their takeover, and how.
import { tabStorage } from "../common/storage.js";
import { whoHolds } from "../common/words.js";
import { dismiss, toast } from "./toast.js";

// In the tab's storage, since a phone may reload the page while the person is in another app.
const key = `screenrelay held ${location.pathname}`;

/** @type {Record<import("../link/protocol.js").Ending, (by: string) => string>} */
const endings = {
  handed_back: () => "Your takeover was handed back.",
  forced: (by) => `${by} handed back by force.`,
  displaced: (by) => `${by} took over.`,
  desktop_stopped: (by) => `${by} stopped the screen by force.`,
  external: () => "Another program changed who is in control.",
  lease_damaged: () => "The record of who is in control was damaged.",
};

let told = "";

/** For when the page has told of the end in another way. */
export function forgetTakeover() {
  tabStorage.removeItem(key);
}

/**
 * @param {import("../link/protocol.js").Lease} lease
 * @param {import("../link/protocol.js").Ending | null} expected the end that this viewer has asked for
 */
export function followEnding(lease, expected) {
  const held = Number(tabStorage.getItem(key) ?? Infinity);
  if (lease.mine) {
    tabStorage.setItem(key, String(lease.epoch));
    return dismiss(told);
  }
  forgetTakeover();
  if (lease.epoch <= held && !lease.damage) return; // never held, or a duplicate of the tab that holds
  // A viewer that was away for long may hear only of a later takeover's end.
  const ended = lease.ended?.epoch === held ? lease.ended : undefined;
  if (held === Infinity || ended?.how === expected) return;
  const why = ended ? endings[ended.how](ended.by || "Someone") : `${whoHolds(lease).label} now.`;
  told = `You lost control. ${why}`;
  toast(told, { lasting: true, actions: { OK() {} } });
}
