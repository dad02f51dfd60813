import { query } from "../common/frame.js";
import { Reader, textMessage, Type } from "./protocol.js";
import { Shards } from "./shards.js";

// Past this the channel is stalled, and the WebSocket's copy will arrive first anyway.
const maxBuffered = 16 << 10;
const gatherTimeout = 2000;
const [firstRetry, lastRetry] = [2000, 120000];

/**
 * @typedef {object} PathsListener
 * @property {(message: ArrayBuffer) => void} message
 * @property {(report: import("./protocol.js").Report) => void} report
 * @property {() => void} closed
 */

/**
 * A session's WebSocket, and a data channel beside it whenever the relay invites one.
 * The relay picks the path for pictures; all that the page sends takes both.
 */
export class Paths {
  #socket;
  #listener;
  /** Why this page makes no offer, if it makes none. */
  #whyNoOffer = whyNoOffer();
  /** @type {RTCPeerConnection | undefined} */
  #peer;
  /** @type {RTCDataChannel | undefined} */
  #channel;
  /** @type {Shards | undefined} */
  #shards;
  /** From when an offer is planned until its answer. */
  #offering = false;
  #pause = 0;
  #timer = 0;

  /**
   * @param {WebSocket} socket
   * @param {PathsListener} listener
   */
  constructor(socket, listener) {
    this.#socket = socket;
    this.#listener = listener;
    socket.onmessage = ({ data }) => this.receive(data);
    socket.onclose = listener.closed;
  }

  /** @param {Uint8Array<ArrayBuffer>} message one that may arrive twice */
  send(message) {
    this.#shards?.send(message);
    this.#sendOnSocket(message);
  }

  askForReport() {
    this.#sendOnSocket(Uint8Array.of(Type.ask));
  }

  close() {
    clearTimeout(this.#timer);
    this.#peer?.close();
    this.#socket.onmessage = null;
    this.#socket.close();
  }

  /** @param {Uint8Array<ArrayBuffer>} message */
  #sendOnSocket(message) {
    if (this.#socket.readyState === WebSocket.OPEN) this.#socket.send(message);
  }

  /** @param {Uint8Array<ArrayBuffer>} packet */
  #sendOnChannel(packet) {
    const channel = this.#channel;
    if (channel?.readyState === "open" && channel.bufferedAmount < maxBuffered) channel.send(packet);
  }

  /** @param {ArrayBuffer} message from the WebSocket */
  receive(message) {
    const reader = new Reader(message);
    switch (reader.u8()) {
      case Type.report:
        return this.#onReport(reader.json());
      case Type.answer:
        return this.#onAnswer(reader.json());
      default:
        return this.#listener.message(message);
    }
  }

  /** @param {import("./protocol.js").Report} report */
  #onReport(report) {
    if (report.transport === "webrtc") this.#pause = firstRetry;
    if (report.invited && !this.#offering && !this.#whyNoOffer) {
      this.#peer?.close();
      this.#offering = true;
      this.#timer = setTimeout(() => this.#offer(report.servers).catch((error) => this.#giveUp(error)), this.#pause);
      this.#pause = Math.min(Math.max(2 * this.#pause, firstRetry), lastRetry);
    }
    this.#listener.report({ ...report, why: this.#whyNoOffer || report.why || "WebRTC is still connecting" });
  }

  /** @param {RTCIceServer[]} iceServers */
  async #offer(iceServers = []) {
    const peer = (this.#peer = new RTCPeerConnection({ iceServers }));
    const shards = (this.#shards = new Shards((packet) => this.#sendOnChannel(packet)));
    this.#channel = peer.createDataChannel("", { negotiated: true, id: 0, ordered: false, maxRetransmits: 0 });
    this.#channel.binaryType = "arraybuffer";
    this.#channel.onmessage = ({ data }) => {
      const message = shards.receive(data);
      if (message) this.#listener.message(message);
    };
    await peer.setLocalDescription();
    // Without servers the relay needs no candidates: it learns the address from the first check.
    if (iceServers.length > 0) await gathered(peer);
    this.#sendOnSocket(textMessage(Type.offer, peer.localDescription?.sdp ?? ""));
  }

  /** @param {{sdp?: string}} answer without SDP it is a refusal, which the next report explains */
  #onAnswer({ sdp }) {
    this.#offering = false;
    if (sdp) this.#peer?.setRemoteDescription({ type: "answer", sdp }).catch((error) => this.#giveUp(error));
  }

  /** @param {Error} error */
  #giveUp(error) {
    this.#peer?.close();
    this.#whyNoOffer = `this browser refused WebRTC: ${error.message}`;
  }
}

function whyNoOffer() {
  if (query.get("transport") === "websocket") return "this page's address asks for the WebSocket";
  return "RTCPeerConnection" in window ? "" : "this browser has no WebRTC";
}

/** @param {RTCPeerConnection} peer */
function gathered(peer) {
  return new Promise((resolve) => {
    peer.onicecandidate = ({ candidate }) => candidate || resolve(null);
    setTimeout(resolve, gatherTimeout);
  });
}
