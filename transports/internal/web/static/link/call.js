import { root, screenPath } from "../common/api.js";
import { build } from "../common/build.js";
import { now } from "../common/clock.js";

export const patientTimeout = 10000;

/** One attempt at a WebSocket to a screen. It keeps what arrives until a session takes it over. */
export class Call {
  socket;
  /** @type {Promise<unknown>} resolves once the socket has opened or failed */
  settled;
  #began = now();
  /** @type {ArrayBuffer[]} */
  #kept = [];
  /** @type {(message: ArrayBuffer) => void} */
  #receive = (message) => this.#kept.push(message);

  /**
   * @param {string} screen
   * @param {Record<string, string>} query
   * @param {string[]} protocols
   */
  constructor(screen, query, protocols = []) {
    const address = new URL(`${screenPath(screen)}/view?${new URLSearchParams({ ...query, build })}`, root);
    const socket = (this.socket = new WebSocket(address.href.replace(/^http/, "ws"), protocols));
    socket.binaryType = "arraybuffer";
    socket.onmessage = ({ data }) => this.#receive(data);
    const giveUp = setTimeout(() => socket.close(), patientTimeout);
    this.settled = new Promise((resolve) => (socket.onopen = socket.onclose = resolve)).then(() => clearTimeout(giveUp));
  }

  /** How long ago it began. A time would not do, since early.js has a clock of its own. */
  get age() {
    return now() - this.#began;
  }

  /** @param {(message: ArrayBuffer) => void} receive */
  forward(receive) {
    this.#receive = receive;
    for (const message of this.#kept.splice(0)) receive(message);
  }
}
