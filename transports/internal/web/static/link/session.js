import { now } from "../common/clock.js";
import { Pictures } from "../picture/pictures.js";
import { Freshness } from "./freshness.js";
import { Paths } from "./paths.js";
import { eventsMessage, paintedMessage, pulseMessage, Reader, readHeartbeat, readPointer, Type } from "./protocol.js";

const pulseInterval = 400;
export const presses = new Set(["key", "keydown", "text", "clipboard", "press", "click"]);

/**
 * @typedef {object} SessionListener
 * @property {(state: import("./protocol.js").State) => void} state
 * @property {(notice: import("./protocol.js").Notice) => void} notice
 * @property {(pointer: import("./protocol.js").Pointer) => void} pointer
 * @property {(report: import("./protocol.js").Report) => void} report
 * @property {() => void} freshness the evidence has changed
 */

/** One connection's conversation. Messages may come in any order, and twice. */
export class Session {
  freshness = new Freshness(now());
  closed = false;
  paths;
  #listener;
  #pictures;
  #stateVersion = 0;
  #pointerVersion = 0;
  /** @type {Set<number>} */
  #notices = new Set();
  #epoch = 0;
  #copies = 0;
  #sent = 0;
  #lastPress = 0;
  #applied = 0;
  #pulsedAt = -Infinity;

  /**
   * @param {WebSocket} socket
   * @param {import("../picture/surface.js").Surface} surface
   * @param {SessionListener} listener
   */
  constructor(socket, surface, listener) {
    this.paths = new Paths(socket, { message: (message) => this.receive(message), report: listener.report, closed: () => this.close() });
    this.#listener = listener;
    this.#pictures = new Pictures(surface, {
      painted: (seq, upTo, held) => {
        this.paths.send(paintedMessage(seq, held));
        this.freshness.painted(upTo);
        listener.freshness();
      },
      failed: (error) => {
        // The canvas can no longer be trusted; a new session starts it afresh.
        reportError(error);
        this.close();
      },
    });
    this.#pulse();
  }

  /** Whether the relay has yet to confirm a key or a click. */
  get unconfirmed() {
    return this.#lastPress > this.#applied;
  }

  /** @param {ArrayBuffer} message */
  receive(message) {
    this.freshness.heardAt = now();
    const reader = new Reader(message);
    switch (reader.u8()) {
      case Type.picture:
        return this.#pictures.receive(reader);
      case Type.heartbeat:
        return this.#onHeartbeat(readHeartbeat(reader));
      case Type.state:
        return this.#onState(reader.json());
      case Type.notice:
        return this.#onNotice(reader.json());
      case Type.pointer:
        return this.#onPointer(readPointer(reader));
    }
  }

  /** @param {import("./protocol.js").Input | import("./protocol.js").Command} event */
  send(event) {
    const n = ++this.#sent;
    if (presses.has(event.do)) this.#lastPress = n;
    // The relay keeps a copy that is still on its way here, which is newer than the text.
    const copies = event.do === "clipboard" ? this.#copies : undefined;
    this.paths.send(eventsMessage([{ n, epoch: this.#epoch, beat: Math.max(0, this.freshness.beat), copies, ...event }]));
  }

  close() {
    if (this.closed) return;
    this.closed = true;
    this.paths.close();
    this.#pictures.stop();
    if (this.unconfirmed) {
      this.#listener.notice({ id: 0, problem: "The connection broke: your last keys or clicks may not have arrived." });
    }
    this.#listener.freshness();
  }

  #pulse() {
    this.#pulsedAt = now();
    this.paths.send(pulseMessage(this.#pulsedAt));
  }

  /** @param {import("./protocol.js").Heartbeat} heartbeat */
  #onHeartbeat(heartbeat) {
    // Heartbeats drive the pulse because a hidden tab's timers barely run.
    if (now() - this.#pulsedAt > pulseInterval) this.#pulse();
    this.#applied = Math.max(this.#applied, heartbeat.applied);
    this.freshness.heartbeat(heartbeat);
    this.#listener.freshness();
  }

  /** @param {import("./protocol.js").State} state */
  #onState(state) {
    if (state.version <= this.#stateVersion) return;
    this.#stateVersion = state.version;
    this.#epoch = state.lease.epoch;
    this.#listener.state(state);
  }

  /** @param {import("./protocol.js").Notice} notice */
  #onNotice(notice) {
    if (this.#notices.has(notice.id)) return;
    this.#notices.add(notice.id);
    const { copy = 0 } = notice;
    this.#listener.notice(copy > this.#copies ? notice : { ...notice, copy: 0 });
    this.#copies = Math.max(this.#copies, copy);
  }

  /** @param {import("./protocol.js").Pointer} pointer */
  #onPointer(pointer) {
    if (pointer.version <= this.#pointerVersion) return;
    this.#pointerVersion = pointer.version;
    this.#listener.pointer(pointer);
  }
}
