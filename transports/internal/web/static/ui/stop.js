import { element, find, onClick, setText } from "../common/dom.js";

/** Asks before the desktop is stopped. Stop never ends another person's takeover: that takes Force stop. */
export class StopDialog {
  /** @type {import("../link/protocol.js").Lease | undefined} */
  #lease;

  /** @param {(body: {force: boolean, epoch?: number}) => void} stop */
  constructor(stop) {
    const dialog = find("#stop", HTMLDialogElement);
    // With the epoch, the relay overrides only the takeover that the dialog shows, and refuses if a newer one has begun.
    const confirm = (/** @type {boolean} */ force) => {
      dialog.close();
      stop({ force, epoch: this.#lease?.epoch });
    };
    onClick("#stop-button", () => {
      dialog.showModal();
      element("#stop-cancel").focus();
    });
    onClick("#stop-cancel", () => dialog.close());
    onClick("#stop-confirm", () => confirm(Boolean(this.#lease?.mine)));
    onClick("#stop-force", () => confirm(true));
  }

  /** @param {import("../link/protocol.js").Lease} lease */
  follow(lease) {
    this.#lease = lease;
    const anothers = lease.holder === "human" && !lease.mine;
    const own = lease.mine ? "You are in control. Stopping ends your takeover." : "";
    const warning = `${lease.name || "Someone"} is in control. Force stop ends their takeover, and tells them that it was you.`;
    setText(element("#stop-held"), anothers ? warning : own);
    element("#stop-force").hidden = !anothers;
    find("#stop-confirm", HTMLButtonElement).disabled = anothers;
  }
}
