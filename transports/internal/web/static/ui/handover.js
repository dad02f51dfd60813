import { linkTo } from "../common/api.js";
import { reloading } from "../common/build.js";
import { element, find, onClick } from "../common/dom.js";
import { embedded } from "../common/frame.js";
import { followEnding, forgetTakeover } from "./ending.js";
import { dismiss, toast } from "./toast.js";

const unfinished = "Not handed back: a file is still on its way to the screen.";

/** Taking over, handing back and leaving. Only an explicit message ever gives up control. */
export class Handover {
  /** @type {import("../link/protocol.js").State | undefined} */
  #state;
  #link;
  #seat;
  #uploading;
  /** @type {import("../link/protocol.js").Ending | null} */
  #expected = null;
  #leaving = false;
  /** Whether an answer is being asked for on the way out. */
  #leavesOnAnswer = false;

  /**
   * @param {import("../link/link.js").Link} link
   * @param {import("../link/seat.js").Seat} seat
   * @param {() => boolean} uploading a file is on its way, which a hand-back would cut off
   */
  constructor(link, seat, uploading) {
    this.#uploading = uploading;
    this.#link = link;
    this.#seat = seat;
    onClick("#takeover", () => this.takeOver());
    onClick("#handback", () => this.handBack());
    onClick("#force", () => this.#ask({ do: "handback", force: true }));
    this.#attachOptions();
    const close = find("#close", HTMLAnchorElement);
    if (!embedded) close.href = linkTo("");
    close.addEventListener("click", (event) => {
      if (!this.#lease?.mine || event.ctrlKey || event.metaKey || event.shiftKey) return;
      event.preventDefault();
      // Leaving is no answer to a request for help, so that is asked for first.
      this.#leavesOnAnswer = Boolean(this.#state?.help);
      if (this.#leavesOnAnswer) element("#answer-button").click();
      else this.#ask({ do: "handback", force: false }, true);
    });
    element("#answer").addEventListener("close", () => (this.#leavesOnAnswer = false));
    addEventListener("beforeunload", (event) => this.#lease?.mine && !reloading && event.preventDefault());
  }

  /**
   * @param {string} reason by default, the bot's request or the last holder's reason stays
   * @param {boolean} hidden by default, only a help link's takeover is
   */
  takeOver(reason = this.#lease?.reason ?? "", hidden = Boolean(this.#state?.guest)) {
    if (this.#state) this.#seat.reserve(this.#state);
    this.#ask({ do: "takeover", reason, private: hidden });
  }

  /** @param {import("./help.js").Answer} [answer] */
  handBack(answer) {
    this.#ask({ do: "handback", force: false, ...answer }, this.#leavesOnAnswer);
  }

  /** @param {import("../link/protocol.js").State} state */
  follow(state) {
    const [before, { lease, guest }] = [this.#lease, state];
    if (!before) find("#options-private", HTMLInputElement).checked = guest;
    this.#state = state;
    this.#seat.follow(state);
    element("#close").title = lease.mine ? "Hand back and close" : "All screens";
    element("#close").ariaLabel = element("#close").title;
    if (find("#options", HTMLDialogElement).open) this.#offerPrivacy();
    followEnding(lease, this.#expected);
    if (!before?.mine || lease.mine) return;
    if (this.#leaving) location.assign(linkTo(""));
    this.expect(null);
    dismiss(unfinished);
  }

  /** @param {import("../common/api.js").Refusal} refusal with which the page ends */
  refused({ code }) {
    this.#state = undefined;
    if (code !== "help_ended") return;
    this.#seat.leave();
    forgetTakeover();
  }

  /** @param {import("../link/protocol.js").Ending | null} ending that this viewer has asked for; null once it is turned down */
  expect(ending) {
    this.#expected = ending;
    this.#leaving = false;
  }

  get #lease() {
    return this.#state?.lease;
  }

  /** @param {import("../link/protocol.js").Command} command */
  #ask(command, leaving = false) {
    if (command.do !== "handback" || !this.#uploading()) return this.#send(command, leaving);
    dismiss(unfinished);
    toast(unfinished, { actions: { "Hand back anyway": () => this.#send(command, leaving) } });
  }

  /**
   * @param {import("../link/protocol.js").Command} command
   * @param {boolean} leaving
   */
  #send(command, leaving) {
    if (this.#link.verdict.cause === "link") return toast("Not sent: the relay can’t be reached. Control is unchanged.");
    this.#expected = command.do === "handback" ? "handed_back" : null;
    this.#leaving = leaving;
    this.#link.send(command);
  }

  /** A takeover that displaces a private one is private, whatever is asked. */
  #offerPrivacy() {
    const inherited = Boolean(this.#lease?.private);
    const choice = find("#options-private", HTMLInputElement);
    // It stays ticked if that takeover ends, so that nobody confirms a private one and gets a public one.
    choice.checked ||= inherited;
    choice.disabled = inherited;
    element("#options-inherited").hidden = !inherited;
  }

  #attachOptions() {
    const dialog = find("#options", HTMLDialogElement);
    const reason = find("#options-reason", HTMLInputElement);
    onClick("#options-button", () => {
      reason.value = this.#lease?.reason ?? "";
      this.#offerPrivacy();
      dialog.showModal();
    });
    onClick("#options-cancel", () => dialog.close());
    dialog.addEventListener("submit", () => this.takeOver(reason.value, find("#options-private", HTMLInputElement).checked));
  }
}
