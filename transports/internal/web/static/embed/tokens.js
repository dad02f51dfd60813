import { keepToken, Refusal, request, screenPath, storedToken } from "../common/api.js";
import { now } from "../common/clock.js";

const timeout = 10000;
// The host is warned so long before the end, or halfway through a shorter life, and again until it acts.
const warningLead = 120000;
const warningRepeat = 15000;

/** @typedef {{viewerHash: string, mayControl: boolean, expiresAt: string, endsAt: number, warnAt: number}} Term its last two times are on the page's clock */

/** Takes tokens from the host, and asks it for the next in time. */
export class Tokens {
  /** @type {Term | undefined} */
  #term;
  #learning = false;
  #viewer;
  #report;
  #channel;

  /**
   * @param {import("../embed.js").Viewer} viewer
   * @param {import("./report.js").Report} report
   * @param {import("./channel.js").Channel} channel
   */
  constructor(viewer, report, channel) {
    this.#viewer = viewer;
    this.#report = report;
    this.#channel = channel;
  }

  /**
   * A token that the relay refuses changes nothing. A renewed one prolongs the connection that is open. Any other
   * makes the page another viewer, to whom its takeover passes.
   * @param {string} token
   */
  async accept(token = "") {
    if (!/^[\w.-]+$/.test(token)) throw new Refusal(401, "this is not a screenrelay token", "token_invalid");
    const term = await this.#extend(token);
    const adopt = () => {
      keepToken(token);
      this.#term = term;
    };
    if (term.viewerHash === this.#term?.viewerHash && !this.#report.refusal) return adopt();
    if (this.#report.inControl && !term.mayControl) {
      throw new Refusal(403, "this viewer holds control, which only a token of role control can take on; hand back first", "forbidden");
    }
    await this.#viewer.link.changeToken(async () => {
      const lease = this.#report.state?.lease;
      if (lease?.mine && term.mayControl) await this.#extend(token, lease.epoch);
      adopt();
      this.#viewer.status.resume();
      this.#report.showRefusal(undefined);
    });
  }

  /** Finds out when a token from the page's address ends. */
  async learnTerm() {
    if (this.#term || this.#learning) return;
    this.#learning = true;
    const term = await this.#extend(storedToken()).catch(() => undefined); // the state that follows a reconnect tries again
    this.#term ??= term;
    this.#learning = false;
  }

  warnIfDue() {
    const term = this.#term;
    if (!term || this.#report.refusal || now() < term.warnAt) return;
    term.warnAt = now() + warningRepeat;
    this.#channel.send("token_expiring", { expires_at: term.expiresAt, expires_in: Math.max(0, Math.floor((term.endsAt - now()) / 1000)) });
  }

  /**
   * @param {string} token
   * @param {number} [epoch] of a takeover that is to pass to it
   */
  async #extend(token, epoch) {
    const { screen, viewer, created = "" } = this.#viewer.start;
    const askedAt = now();
    const response = await request(`${screenPath(screen)}/extend?${new URLSearchParams({ created })}`, { timeout, token, body: { viewer, epoch } });
    const { viewer_hash: viewerHash, role, expires_at: expiresAt, expires_in: seconds } = await response.json();
    // The device's date may be wrong, so only the relay's count of seconds is used.
    const life = seconds * 1000;
    return { viewerHash, mayControl: role === "control", expiresAt, endsAt: askedAt + life, warnAt: askedAt + life - Math.min(warningLead, life / 2) };
  }
}
