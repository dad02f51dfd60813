import { element, setText } from "../common/dom.js";

const refreshInterval = 1000;
const names = { webrtc: "WebRTC", websocket: "WebSocket" };
const unknown = "–";
const digits = new Intl.NumberFormat("en", { maximumSignificantDigits: 2 });

/** The panel about the connection. It asks for figures only while it is open. */
export class Statistics {
  #panel = element("#statistics");
  #timer = 0;

  /** @param {() => void} ask for a report */
  constructor(ask) {
    this.#panel.addEventListener("toggle", () => {
      clearInterval(this.#timer);
      if (!this.#panel.matches(":popover-open")) return;
      ask();
      this.#timer = setInterval(ask, refreshInterval);
    });
  }

  /** @param {import("../link/protocol.js").Report} report */
  show({ transport, why, roundTrip, delay, rate, loss }) {
    element("#app").dataset.transport = transport;
    const texts = {
      transport: names[transport],
      why: `${why[0].toUpperCase()}${why.slice(1)}.`,
      "round-trip": duration(roundTrip),
      delay: duration(delay),
      rate: roundTrip > 0 ? bitRate(rate * 8) : unknown,
      loss: transport === "webrtc" ? `${(loss * 100).toFixed(1)}%` : unknown,
    };
    for (const [name, text] of Object.entries(texts)) setText(element(`[data-figure="${name}"]`, this.#panel), text);
  }
}

/** @param {number} milliseconds */
function duration(milliseconds) {
  if (milliseconds <= 0) return unknown;
  return milliseconds < 1000 ? `${Math.ceil(milliseconds)} ms` : `${digits.format(milliseconds / 1000)} s`;
}

/** @param {number} bits a second */
function bitRate(bits) {
  return bits < 1e6 ? `${digits.format(bits / 1e3)} kbit/s` : `${digits.format(bits / 1e6)} Mbit/s`;
}
