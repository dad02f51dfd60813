import { Refusal } from "../common/api.js";
import { noteUpToDate, reloading, reloadOutdated } from "../common/build.js";
import { now, until } from "../common/clock.js";
import { decodesVideo } from "../picture/video.js";
import { Bridge } from "./bridge.js";
import { Dialer } from "./dialer.js";
import { silenceLimit } from "./freshness.js";
import { randomName } from "./identity.js";
import { Session } from "./session.js";

const tickInterval = 100;
// A first picture may hold up a slow link for a while, and dialling again would only start it over.
const firstPicturePatience = 10000;
// The status with which a relay refuses a page of another build.
const outdated = 409;
/**
 * The codes with which a relay closes a help link's WebSocket for good.
 * @type {Record<number, string | undefined>}
 */
const farewells = { 4401: "help_ended", 4403: "help_taken" };

/**
 * @typedef {Omit<import("./session.js").SessionListener, "freshness"> & {
 *   verdict(verdict: import("./freshness.js").Verdict): void,
 *   refused(refusal: import("../common/api.js").Refusal): void,
 * }} LinkListener
 */

/** Keeps a session with one screen, replacing it whenever it dies or falls silent. */
export class Link {
  /** @type {Session | undefined} */
  #session;
  #surface;
  #listener;
  #provedAt = -Infinity;
  #start;
  #dialer;
  /** Set while no session is wanted: the relay has refused this page, or its token is being changed. */
  #halted = false;
  /** @type {Bridge | undefined} */
  #bridge;
  #shrink = 1;

  /**
   * @param {import("./headstart.js").HeadStart} start
   * @param {import("../picture/surface.js").Surface} surface
   * @param {LinkListener} listener
   */
  constructor(start, surface, listener) {
    this.#surface = surface;
    this.#listener = listener;
    this.#start = start;
    this.#dialer = new Dialer(start, {
      wanted: () => !this.#halted && this.#lost(),
      opened: (call) => this.#adopt(call),
      refused: (refusal) => this.#refused(refusal),
    });
    const tick = () => {
      this.#dialer.poll();
      this.#judge();
    };
    setInterval(tick, tickInterval);
    this.#dialer.poll();
    document.addEventListener("visibilitychange", () => {
      this.send({ do: document.hidden ? "hide" : "show" });
      tick();
    });
  }

  /** @returns {import("./freshness.js").Verdict} */
  get verdict() {
    const [cause, age] = [this.#cause(), now() - this.#provedAt];
    return { cause: this.#bridge?.covers(cause, age) ? null : cause, age };
  }

  /** Whether a key or a click is still on its way. */
  get unconfirmed() {
    return Boolean(this.#bridge?.holding || (this.#session?.unconfirmed && !this.#session.closed));
  }

  /** @param {Parameters<Session["send"]>[0]} event */
  send(event) {
    if (!this.#bridge?.hold(event)) this.#session?.send(event);
  }

  /**
   * Goes on under another token, as another viewer, even after a refusal. A live picture stays so if that is quick.
   * @param {() => Promise<void>} change runs while there is no session, and stores the token
   */
  async changeToken(change) {
    if (!this.verdict.cause) this.#bridge ??= new Bridge((problem) => this.#listener.notice({ id: 0, problem }));
    this.#bridge?.open();
    this.#halted = true;
    await until(() => !this.#session?.unconfirmed || this.#lost());
    this.#session?.close();
    try {
      await change();
    } finally {
      // The relay remembers a cache for one viewer, and cannot know what another has put there since.
      this.#start.cache = randomName();
      this.#halted = false;
      this.#dialer.hurry();
    }
  }

  /** @param {number} shrink how many times smaller than its size the screen is shown */
  showAt(shrink) {
    if (shrink === this.#shrink) return;
    this.#shrink = shrink;
    this.#describeDisplay();
  }

  async #describeDisplay() {
    this.send({ do: "display", video: await decodesVideo(), shrink: this.#shrink });
  }

  askForReport() {
    this.#session?.paths.askForReport();
  }

  #cause() {
    return this.#session && !this.#session.closed ? this.#session.freshness.cause(now()) : "link";
  }

  #lost() {
    if (!this.#session || this.#session.closed) return true;
    const { heardAt, established } = this.#session.freshness;
    return now() - heardAt > (established ? silenceLimit : firstPicturePatience);
  }

  /** @param {import("./call.js").Call} call */
  #adopt(call) {
    noteUpToDate();
    this.#session?.close();
    const session = (this.#session = new Session(call.socket, this.#surface, {
      ...this.#listener,
      state: (state) => {
        this.#bridge?.release(session);
        this.#listener.state(state);
      },
      freshness: () => this.#judge(),
    }));
    session.freshness.calledAt(now() - call.age);
    call.socket.addEventListener("close", ({ code, reason }) => farewells[code] && this.#refused(new Refusal(code - 4000, reason, farewells[code])));
    call.forward((message) => session.paths.receive(message));
    if (document.hidden) this.send({ do: "hide" });
    this.#describeDisplay();
  }

  /** @param {import("../common/api.js").Refusal} refusal */
  #refused(refusal) {
    if (refusal.status === outdated) reloadOutdated();
    if (reloading || this.#halted) return;
    // A screen that was here may be listed again once a restarted relay has found it.
    const final = [401, 403, 410].includes(refusal.status) || (refusal.status === 404 && !this.#session);
    if (!final) return this.#listener.notice({ id: 0, problem: refusal.message });
    this.#halted = true;
    this.#bridge = undefined;
    this.#session?.close();
    // A token that has worked, and now is not valid, was voided with its key.
    this.#listener.refused(refusal.code === "token_invalid" && this.#session ? new Refusal(401, refusal.message, "token_revoked") : refusal);
  }

  #judge() {
    this.#provedAt = Math.max(this.#provedAt, this.#session?.freshness.provedAt ?? -Infinity);
    if (!this.#halted && !this.#cause()) this.#bridge = undefined;
    const { verdict } = this;
    if (verdict.cause) {
      this.#bridge?.release(null);
      this.#bridge = undefined;
    }
    this.#listener.verdict(verdict);
  }
}
