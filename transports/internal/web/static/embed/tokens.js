import { keepToken, Refusal, request, screenPath, storedToken } from "../common/api.js";
import { now, until } from "../common/clock.js";

const timeout = 10000;
// How long the answer to a token waits for the connection that it makes.
const patience = 5000;
// The host is warned so long before the end, or halfway through a shorter life, and again until it acts.
const warningLead = 120000;
const askAgainAfter = 15000;

/** @typedef {{viewerHash: string, mayControl: boolean, expiresAt: string, endsAt: number, warnAt: number}} Term its last two times are on the page's clock */

/** Takes tokens from the host, and asks it for the next in time. */
export class Tokens {
  /** @type {Term | undefined} */
  #term;
  #learning = false;
  /** Without a token, the page's greeting is its first request for one. */
  #askedAt = storedToken() ? -Infinity : now();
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
      this.#askedAt = -Infinity;
    };
    if (term.viewerHash === this.#term?.viewerHash && !this.#report.refusal) return adopt();
    if (this.#report.inControl && !term.mayControl) {
      throw new Refusal(403, "this viewer holds control, which only a token of role control can take on; hand back first", "forbidden");
    }
    if (this.#report.inControl && this.#viewer.uploading()) {
      throw new Refusal(409, "another token would cut off a file that is on its way to the screen; send a renewal, or wait", "uploading");
    }
    let before = this.#report.state;
    await this.#viewer.link.changeToken(async () => {
      before = this.#report.state;
      if (before?.lease.mine && term.mayControl) await this.#passTakeover(token, before.lease.epoch);
      adopt();
      this.#viewer.status.resume();
      this.#report.showRefusal(undefined);
    });
    // The host's next command must go by the new viewer's state, and not by an epoch that has just ended.
    await until(() => this.#report.state !== before || this.#report.refusal, patience);
  }

  /**
   * A takeover that has ended meanwhile stays so, and the token is good all the same.
   * @param {string} token
   * @param {number} epoch
   */
  async #passTakeover(token, epoch) {
    try {
      await this.#extend(token, epoch);
    } catch (error) {
      if (!(error instanceof Refusal && error.code === "stale_epoch")) throw error;
    }
  }

  /** Finds out when a token from the page's address ends. */
  async learnTerm() {
    if (this.#term || this.#learning) return;
    this.#learning = true;
    const term = await this.#extend(storedToken()).catch(() => undefined); // the state that follows a reconnect tries again
    this.#term ??= term;
    this.#learning = false;
  }

  /** Asks until a token comes, even past the last one's end, so that one failure of the host's backend strands nobody. */
  askIfDue() {
    if (now() < this.#askedAt + askAgainAfter) return;
    const [term, { connection, refusal }] = [this.#term, this.#report];
    if (connection === "waiting") {
      this.#ask("ready", { screen: this.#viewer.start.screen });
    } else if (term && now() >= term.warnAt && (!refusal || refusal.code === "token_expired")) {
      this.#ask("token_expiring", { expires_at: term.expiresAt, expires_in: Math.max(0, Math.floor((term.endsAt - now()) / 1000)) });
    }
  }

  /**
   * @param {string} type
   * @param {object} fields
   */
  #ask(type, fields) {
    this.#askedAt = now();
    this.#channel.send(type, fields);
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
