import { Refusal, request, root, screenPath } from "../common/api.js";
import { now } from "../common/clock.js";
import { cacheName } from "../picture/tilecache.js";

const retryVisible = 400;
const retryHidden = 5000;
const patientTimeout = 10000;
const hastyTimeout = 1600;

/**
 * Opens WebSockets to a screen. Attempts overlap, because one that began while
 * the link was down may take many seconds to notice that it is back.
 */
export class Dialer {
  #path;
  #viewer;
  #listener;
  #tried = -Infinity;
  #asking = 0;
  #opening = false;

  /**
   * @param {string} screen
   * @param {string} viewer
   * @param {{wanted(): boolean, opened(socket: WebSocket): void, refused(refusal: Refusal): void}} listener
   */
  constructor(screen, viewer, listener) {
    this.#path = screenPath(screen);
    this.#viewer = viewer;
    this.#listener = listener;
  }

  /** Makes an attempt if one is wanted and due. */
  async poll() {
    const pause = document.hidden ? retryHidden : retryVisible;
    if (this.#opening || now() - this.#tried < pause || !this.#listener.wanted()) return;
    this.#tried = now();
    const timeout = this.#asking++ === 0 ? patientTimeout : hastyTimeout;
    try {
      const response = await request(`${this.#path}/ticket`, { timeout, body: { viewer: this.#viewer } });
      this.#open((await response.json()).ticket);
    } catch (error) {
      if (error instanceof Refusal) this.#listener.refused(error);
    } finally {
      this.#asking--;
    }
  }

  /** @param {string} ticket */
  #open(ticket) {
    if (this.#opening || !this.#listener.wanted()) return;
    this.#opening = true;
    const address = new URL(`${this.#path}/view?${new URLSearchParams({ ticket, cache: cacheName })}`, root);
    const socket = new WebSocket(address.href.replace(/^http/, "ws"));
    socket.binaryType = "arraybuffer";
    const giveUp = setTimeout(() => socket.close(), patientTimeout);
    socket.onclose = () => (this.#opening = false);
    socket.onopen = () => {
      clearTimeout(giveUp);
      socket.onclose = null;
      this.#opening = false;
      if (this.#listener.wanted()) this.#listener.opened(socket);
      else socket.close();
    };
  }
}
