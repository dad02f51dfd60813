import { Refusal, request, screenPath, storedToken } from "../common/api.js";
import { build } from "../common/build.js";
import { now } from "../common/clock.js";
import { Call, patientTimeout } from "./call.js";

const retryVisible = 400;
const retryHidden = 5000;
const hastyTimeout = 1600;

/**
 * Opens WebSockets to a screen. After the page's first, each begins by asking for a ticket: a request can say why it
 * is refused, and requests can overlap. One that began while the link was down may take many seconds to notice that it is back.
 */
export class Dialer {
  #start;
  #listener;
  #tried = -Infinity;
  #asking = 0;
  #opening = false;

  /**
   * @param {import("./headstart.js").HeadStart} start
   * @param {{wanted(): boolean, opened(call: Call): void, refused(refusal: Refusal): void}} listener
   */
  constructor(start, listener) {
    this.#start = start;
    this.#listener = listener;
    if (start.call) this.#follow(start.call);
  }

  /** Makes an attempt now, if one is wanted. */
  hurry() {
    this.#tried = -Infinity;
    this.poll();
  }

  /** Makes an attempt if one is wanted and due. */
  async poll() {
    const pause = document.hidden ? retryHidden : retryVisible;
    if (this.#opening || now() - this.#tried < pause || !this.#listener.wanted()) return;
    this.#tried = now();
    const { screen, viewer, cache, created = "" } = this.#start;
    const token = storedToken();
    const timeout = this.#asking++ === 0 ? patientTimeout : hastyTimeout;
    try {
      const response = await request(`${screenPath(screen)}/ticket?${new URLSearchParams({ build, created })}`, { timeout, body: { viewer } });
      const { ticket } = await response.json();
      if (!this.#opening && this.#listener.wanted() && token === storedToken()) this.#follow(new Call(screen, { ticket, cache }));
    } catch (error) {
      if (error instanceof Refusal && token === storedToken()) this.#listener.refused(error);
    } finally {
      this.#asking--;
    }
  }

  /** @param {Call} call */
  async #follow(call) {
    this.#opening = true;
    const { cache } = this.#start;
    await call.settled;
    this.#opening = false;
    // The cache is renamed when the page becomes another viewer, whom this call is not for.
    if (call.socket.readyState === WebSocket.OPEN && this.#listener.wanted() && cache === this.#start.cache) this.#listener.opened(call);
    else call.socket.close();
  }
}
