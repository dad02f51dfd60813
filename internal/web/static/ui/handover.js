import { linkTo } from "../common/api.js";
import { element, find, onClick } from "../common/dom.js";
import { whoHolds } from "../common/words.js";
import { toast } from "./toast.js";

/** Taking over, handing back and leaving. Only an explicit message ever gives up control. */
export class Handover {
  /** @type {import("../link/protocol.js").Lease | undefined} */
  #lease;
  #link;
  /** @type {"takeover" | "handback" | "close" | null} what this viewer asked for last */
  #asked = null;

  /** @param {import("../link/link.js").Link} link */
  constructor(link) {
    this.#link = link;
    onClick("#takeover", () => this.takeOver());
    onClick("#handback", () => this.#ask("handback", { do: "handback", force: false }));
    onClick("#force", () => this.#ask("handback", { do: "handback", force: true }));
    this.#attachOptions();
    const close = find("#close", HTMLAnchorElement);
    close.href = linkTo("");
    close.addEventListener("click", (event) => {
      if (!this.#lease?.mine || event.ctrlKey || event.metaKey || event.shiftKey) return;
      event.preventDefault();
      this.#ask("close", { do: "handback", force: false });
    });
    addEventListener("beforeunload", (event) => this.#lease?.mine && event.preventDefault());
  }

  /**
   * @param {string} reason by default, the bot's plea or the last holder's reason stays
   * @param {boolean} hidden
   */
  takeOver(reason = this.#lease?.reason ?? "", hidden = false) {
    this.#ask("takeover", { do: "takeover", reason, private: hidden });
  }

  /** @param {import("../link/protocol.js").Lease} lease */
  follow(lease) {
    const before = this.#lease;
    this.#lease = lease;
    element("#close").title = lease.mine ? "Hand back and close" : "All screens";
    element("#close").ariaLabel = element("#close").title;
    if (!before?.mine || lease.mine) return;
    if (this.#asked === "close") location.assign(linkTo(""));
    else if (this.#asked !== "handback" || lease.holder !== "agent") {
      toast(`You lost control. ${whoHolds(lease).label} now, and you are watching.`);
    }
    this.#asked = null;
  }

  /** Forgets a request that the relay has turned down. */
  refused() {
    this.#asked = null;
  }

  /**
   * @param {"takeover" | "handback" | "close"} purpose
   * @param {import("../link/protocol.js").Command} command
   */
  #ask(purpose, command) {
    if (this.#link.verdict.cause === "link") return toast("Not sent: the relay can’t be reached. Control is unchanged.");
    this.#asked = purpose;
    this.#link.send(command);
  }

  #attachOptions() {
    const dialog = find("#options", HTMLDialogElement);
    const reason = find("#options-reason", HTMLInputElement);
    onClick("#options-button", () => {
      reason.value = this.#lease?.reason ?? "";
      dialog.showModal();
    });
    onClick("#options-cancel", () => dialog.close());
    dialog.addEventListener("submit", () => this.takeOver(reason.value, find("#options-private", HTMLInputElement).checked));
  }
}
