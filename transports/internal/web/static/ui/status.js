// Shows who holds the screen, who is here, and whether the picture is live.
import { linkTo } from "../common/api.js";
import { now } from "../common/clock.js";
import { element, setText } from "../common/dom.js";
import { embedded } from "../common/frame.js";
import { refusalWords } from "../common/refusals.js";
import { causes, lastSeen, whoHolds } from "../common/words.js";
import { dismiss, toast } from "./toast.js";

// Until then, a missing picture is an ordinary start and no fault.
const connectingFor = 4000;
// Most takeovers settle before anyone could read of it.
const settlingShownAfter = 400;
const settlingWords = "Waiting for the bot’s last action to land. What you type is held, and sent after it.";

/** @type {Record<import("../common/words.js").Cause, string>} */
const outlooks = {
  link: "Reconnecting…",
  stale: "The relay is reachable, and waits for it.",
  offline: "The relay is reachable, and keeps trying it.",
  behind: "Catching up…",
};

export class Status {
  #screen;
  #app = element("#app");
  #opened = now();
  #settlingTimer = 0;
  #refused = false;
  /** Until then, a page that has been given a new token is connecting. */
  #resumingUntil = 0;

  /** @param {string} screen */
  constructor(screen) {
    this.#screen = screen;
    element("#name").textContent = screen;
    document.title = `${screen} · screenrelay`;
  }

  /** @param {import("../link/protocol.js").State} state */
  showState({ title, problem, help, lease, curtain, mayControl, guest, viewers, others }) {
    const { kind, label } = whoHolds(lease);
    setText(element("#problem"), problem);
    this.#app.dataset.holder = kind;
    document.title = `${lease.mine ? "● " : ""}${help && kind === "bot" ? "Needs help · " : ""}${this.#screen} · screenrelay`;
    setText(element("#title"), title === this.#screen ? "" : title);
    element("#chip").dataset.kind = kind;
    setText(element("#chip span"), label);
    element("#acquire").hidden = !mayControl || lease.mine || (guest && kind !== "bot");
    element("#release").hidden = !lease.mine;
    element("#force").hidden = !mayControl || guest || kind !== "other";
    element("#watch-only").hidden = mayControl;
    for (const beyondTheLink of ["#close", "#activity-button"]) element(beyondTheLink).hidden = guest;
    // A holder's page stays open, since leaving it is no hand-back.
    Object.assign(element("#replay"), { hidden: guest || embedded, target: lease.mine ? "_blank" : "" });
    if (!guest && !embedded) element("#replay").setAttribute("href", linkTo(`screens/${encodeURIComponent(this.#screen)}/replay/`));
    showCurtain(curtain, lease, guest);
    this.#showSettling(lease.mine && lease.settling);
    showPeople(viewers, others);
  }

  /** @param {import("../link/freshness.js").Verdict} verdict */
  showVerdict({ cause, age }) {
    if (this.#refused) return;
    if (!cause) this.#resumingUntil = 0;
    const resuming = now() < this.#resumingUntil && (cause === "link" || cause === "behind");
    const starting = resuming || (age === Infinity && (cause === "behind" || (cause === "link" && now() - this.#opened < connectingFor)));
    const freshness = starting ? "connecting" : (cause ?? "live");
    if (this.#app.dataset.freshness !== freshness) {
      this.#app.dataset.freshness = freshness;
      const lost = cause && !starting ? `${causes[cause]}. The picture is not live.` : "";
      setText(element("#announcer"), cause ? lost : "The picture is live.");
    }
    if (!cause) return;
    setText(element("#veil h2"), starting ? "Connecting…" : causes[cause]);
    setText(element("#age"), starting ? "" : lastSeen(age));
    setText(element("#outlook"), starting ? "" : this.#outlook(cause));
  }

  /**
   * Dims the picture, and says why, until resume is called.
   * @param {import("../common/api.js").Refusal} refusal
   */
  showRefusal({ code }) {
    this.#refused = true;
    const waiting = code === "token_missing";
    const { heading = waiting ? "Waiting for access…" : "This token is not valid", detail = "", final, hides } = refusalWords[code] ?? {};
    const held = this.#app.dataset.holder === "you" && !final;
    this.#app.dataset.freshness = waiting ? "connecting" : "ended";
    this.#app.classList.toggle("veiled", Boolean(hides));
    delete this.#app.dataset.holder;
    document.title = `${this.#screen} · screenrelay`;
    this.#showSettling(false);
    setText(element("#veil h2"), heading);
    setText(element("#age"), element("#picture").hidden || hides ? "" : "The picture is not live");
    setText(element("#outlook"), held ? `${detail} This does not hand back control.` : detail);
    setText(element("#problem"), "");
    setText(element("#announcer"), heading);
  }

  resume() {
    if (this.#refused) this.#resumingUntil = now() + connectingFor;
    this.#refused = false;
    this.#app.classList.remove("veiled");
  }

  /** @param {boolean} settling */
  #showSettling(settling) {
    if (settling) {
      this.#settlingTimer ||= setTimeout(toast, settlingShownAfter, settlingWords, { lasting: true });
      return;
    }
    clearTimeout(this.#settlingTimer);
    this.#settlingTimer = 0;
    dismiss(settlingWords);
  }

  /** @param {import("../common/words.js").Cause} cause */
  #outlook(cause) {
    return outlooks[cause] + (this.#app.dataset.holder === "you" ? " This does not hand back control." : "");
  }
}

/**
 * A curtain outlasts its takeover until the screen confirms a new picture.
 * @param {boolean} drawn
 * @param {import("../link/protocol.js").Lease} lease
 * @param {boolean} guest
 */
function showCurtain(drawn, { holder, private: hidden, mine, name, damage }, guest) {
  let [heading, text] = ["Picture hidden", `The last picture is from a ${guest ? "" : "private "}takeover. It stays hidden until the screen sends a new one.`];
  if (guest && holder === "human" && !mine) [heading, text] = ["Someone is helping", `${name || "Someone"} is in control. A help link does not show what others do.`];
  if (hidden && !mine) [heading, text] = ["Private takeover", `${name || "Someone"} has hidden the screen until they hand back.`];
  if (damage) [heading, text] = ["Picture hidden", "A private takeover may still be under way."];
  element("#curtain").hidden = !drawn;
  setText(element("#curtain h2"), heading);
  // The overlay for a picture that is not live hides the curtain's text, so it repeats it.
  for (const place of document.querySelectorAll(".curtain-why")) setText(place, drawn ? text : "");
}

/**
 * @param {number} viewers
 * @param {string[]} others
 */
function showPeople(viewers, others) {
  const unlisted = viewers - 1 - others.length;
  const names = ["You", ...others.map((name) => name || "Someone"), ...(unlisted > 0 ? [`and ${unlisted} more`] : [])];
  setText(element("#people-count"), String(viewers));
  element("#people-button").ariaLabel = `Who is here: ${viewers}`;
  element("#people ul").replaceChildren(
    ...names.map((name) => Object.assign(document.createElement("li"), { textContent: name })),
  );
}
