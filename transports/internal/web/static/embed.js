// What only an embedded page loads: the conversation of docs/embedding.md with the page around it, its host.
import { Refusal } from "./common/api.js";
import { addStyle } from "./common/dom.js";
import { query } from "./common/frame.js";
import { Channel } from "./embed/channel.js";
import { Control } from "./embed/control.js";
import { Report } from "./embed/report.js";
import { Tokens } from "./embed/tokens.js";
import style from "./style/embedded.css";

/**
 * @typedef {object} Viewer the parts of the page that a host may work
 * @property {import("./link/headstart.js").HeadStart} start
 * @property {import("./link/link.js").Link} link
 * @property {import("./ui/status.js").Status} status
 * @property {import("./ui/handover.js").Handover} handover
 * @property {HTMLCanvasElement} canvas
 * @property {() => void} focusScreen
 * @property {() => boolean} uploading
 */

addStyle(style);
document.documentElement.dataset.hide = query.get("hide")?.replaceAll(",", " ") ?? "";
document.documentElement.style.removeProperty("opacity"); // which early.js has set

/**
 * Keeps the viewer's name in the page's address, and with it control through a reload of the frame, even without storage.
 * @param {string} name
 */
function keepName(name) {
  const address = new URL(location.href);
  address.searchParams.set("viewer", name);
  history.replaceState(history.state, "", address);
}

export class Host {
  #channel;
  #report;
  #tokens;

  /** @param {Viewer} viewer */
  constructor(viewer) {
    keepName(viewer.start.viewer);
    const channel = (this.#channel = new Channel());
    const report = (this.#report = new Report(viewer, channel));
    const tokens = (this.#tokens = new Tokens(viewer, report, channel));
    const control = new Control(viewer, report);
    const greet = () => {
      channel.send("ready", { screen: viewer.start.screen });
      report.repeat();
    };
    channel.obey({
      hello: { fields: {}, run: greet },
      token: { fields: { token: "string" }, run: ({ token }) => tokens.accept(token) },
      takeover: { fields: { reason: "string", private: "boolean" }, run: (wish) => control.takeOver(wish) },
      handback: { fields: { outcome: "string", note: "string", force: "boolean" }, run: (wish) => control.handBack(wish) },
      focus: {
        fields: {},
        run() {
          if (!report.inControl) throw new Refusal(409, "only the holder's keys go to the screen; take over first", "not_holder");
          viewer.focusScreen();
          if (document.activeElement?.id !== "field") throw new Refusal(409, "the focus did not move; the person must click the screen", "no_focus");
        },
      },
    });
    greet();
  }

  /** @param {import("./link/protocol.js").State} state */
  showState(state) {
    this.#report.showState(state);
    this.#tokens.learnTerm();
  }

  /** @param {import("./link/freshness.js").Verdict} verdict */
  showVerdict(verdict) {
    this.#report.showVerdict(verdict);
    this.#tokens.askIfDue(); // heartbeats bring verdicts even to a hidden tab, whose timers barely run
  }

  /** @param {Refusal} refusal */
  showRefusal(refusal) {
    this.#report.showRefusal(refusal);
  }

  /** The person has asked to leave the screen with the keyboard. */
  offerFocus() {
    this.#channel.send("focus_released");
  }
}
