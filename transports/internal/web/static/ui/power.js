// The box that stands in for a desktop that is not running, and the Stop button.
import { request, screenPath } from "../common/api.js";
import { command, headings, startable } from "../common/desktop.js";
import { element, onClick, setText } from "../common/dom.js";
import { StopDialog } from "./stop.js";
import { toast } from "./toast.js";

const pollInterval = 400;
const pollTimeout = 3000;

export class Power {
  #start;
  /** @type {import("../common/desktop.js").Desktop | undefined} undefined for a screen with a source */
  #desktop;
  /** @type {import("../link/protocol.js").State | undefined} */
  #state;
  /** @type {import("../common/words.js").Cause | null} */
  #cause = null;
  #stopDialog;
  #heard = false;
  #polling = false;

  /**
   * @param {import("../link/headstart.js").HeadStart} start which also learns from here when the screen was created
   * @param {(stopping: boolean) => void} onStop when this viewer asks for a stop, and again if that fails
   */
  constructor(start, onStop) {
    this.#start = start;
    onClick("#start", () => this.#ask("start"));
    onClick("#install", () => this.#ask("install"));
    this.#stopDialog = new StopDialog(async (body) => {
      onStop(true);
      if (await this.#ask("stop", body)) onStop(false);
    });
    setInterval(() => this.#poll(), pollInterval);
  }

  /** @param {import("../link/protocol.js").State} state */
  showState(state) {
    this.#state = state;
    this.#stopDialog.follow(state.lease);
    this.#render();
    this.#poll();
  }

  /** @param {import("../link/freshness.js").Verdict} verdict */
  showVerdict({ cause }) {
    if (cause === this.#cause) return;
    this.#cause = cause;
    this.#render();
    this.#poll();
  }

  /**
   * @param {"start" | "stop" | "install"} verb
   * @param {object} [body]
   */
  async #ask(verb, body) {
    const failure = await command(this.#start.screen, verb, body);
    await this.#refresh();
    if (failure && failure !== this.#desktop?.message) toast(failure);
    return failure;
  }

  /** A live picture says that the desktop runs, so then there is nothing to ask. */
  #wantsNews() {
    if (!this.#state || this.#cause === "link") return false;
    return !this.#heard || (!document.hidden && this.#desktop && (this.#cause === "offline" || this.#desktop.state !== "running"));
  }

  async #poll() {
    if (this.#polling || !this.#wantsNews()) return;
    this.#polling = true;
    await this.#refresh();
    this.#polling = false;
  }

  async #refresh() {
    try {
      const { desktop, created_at: created } = await this.#get("");
      this.#desktop = desktop;
      this.#start.created ??= created;
      this.#heard = true;
      this.#render();
      if (this.#showsLog()) showLog((await this.#get("/install")).log);
    } catch {
      // The link reports a relay that cannot be reached.
    }
  }

  /** @param {string} route */
  async #get(route) {
    return (await request(screenPath(this.#start.screen) + route, { timeout: pollTimeout })).json();
  }

  #manages() {
    return Boolean(this.#state?.mayControl && !this.#state.guest);
  }

  #showsLog() {
    return this.#manages() && (this.#desktop?.state === "installing" || this.#desktop?.code === "install_failed");
  }

  #render() {
    const desktop = this.#desktop;
    if (!desktop) return;
    const { state, message = "", install = "", backend } = desktop;
    const may = this.#manages();
    const absent = this.#cause === "offline" && state !== "running";
    element("#app").classList.toggle("powered-off", absent);
    element("#stop-button").hidden = !may || state !== "running";
    element("#power").hidden = !absent;
    element("#power").dataset.state = state;
    setText(element("#power h2"), headings[state]);
    setProse(element("#power-why"), message || (state === "off" && !may ? "This link cannot start it." : ""));
    element("#power-line").hidden = state !== "not_installed" || !install || this.#showsLog();
    setText(element("#power-line p"), `To do it by hand, run this ${backend === "local" ? "on the relay’s machine" : "in the sandbox"}:`);
    setText(element("#power-line code"), install);
    element("#start").hidden = !may || !startable(desktop);
    setText(element("#start"), state === "off" ? "Start" : "Try again");
    element("#install").hidden = !may || state !== "not_installed" || !desktop.can_install;
    element("#power-log").hidden = !this.#showsLog();
  }
}

/**
 * Shows a message with its `quoted` parts as code.
 * @param {HTMLElement} target
 * @param {string} text
 */
function setProse(target, text) {
  if (target.textContent === text.replaceAll("`", "")) return;
  const parts = text.split("`").map((part, i) => (i % 2 ? Object.assign(document.createElement("code"), { textContent: part }) : part));
  target.replaceChildren(...(text ? parts : []));
}

/**
 * Follows the end of the log, unless the reader has scrolled away from it.
 * @param {string} text
 */
function showLog(text) {
  const log = element("#power-log");
  const following = log.scrollHeight - log.scrollTop - log.clientHeight < 8;
  setText(log, text.replace(/[^\r\n]*\r(?![\r\n])/g, "")); // of a progress line, its last form
  if (following) log.scrollTop = log.scrollHeight;
}
