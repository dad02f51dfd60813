import { storedToken } from "../common/api.js";
import { whoHolds } from "../common/words.js";

/** Tells the host what the page knows, whenever that changes. */
export class Report {
  /** @type {import("../link/protocol.js").State | undefined} the last that was heard */
  state;
  /** @type {import("../common/api.js").Refusal | undefined} why the page connects no more */
  refusal;
  /** @type {import("../link/freshness.js").Verdict} */
  #verdict = { cause: "link", age: Infinity };
  #viewer;
  #channel;
  #told = "";

  /**
   * @param {import("../embed.js").Viewer} viewer
   * @param {import("./channel.js").Channel} channel
   */
  constructor(viewer, channel) {
    this.#viewer = viewer;
    this.#channel = channel;
  }

  get connection() {
    if (!storedToken()) return "waiting";
    if (this.refusal) return "ended";
    if (!this.state) return "connecting";
    return this.#verdict.cause === "link" ? "reconnecting" : "connected";
  }

  get inControl() {
    return !this.refusal && Boolean(this.state?.lease.mine);
  }

  /** @param {import("../link/protocol.js").State} state */
  showState(state) {
    this.state = state;
    this.#verdict = this.#viewer.link.verdict;
    this.#tell();
  }

  /** @param {import("../link/freshness.js").Verdict} verdict */
  showVerdict(verdict) {
    this.#verdict = verdict;
    this.#tell();
  }

  /** @param {import("../common/api.js").Refusal | undefined} refusal none, once there is another token to try */
  showRefusal(refusal) {
    this.refusal = refusal;
    this.#tell();
    this.#tellEnd();
  }

  repeat() {
    this.#told = "";
    this.#tell();
    this.#tellEnd();
  }

  #tellEnd() {
    if (this.connection === "ended") this.#channel.send("ended", { code: this.refusal?.code, message: this.refusal?.message });
  }

  #tell() {
    const described = this.#describe();
    const text = JSON.stringify(described);
    if (text !== this.#told) this.#channel.send("state", described);
    this.#told = text;
  }

  #describe() {
    const { connection, state } = this;
    const { start, canvas } = this.#viewer;
    const pictured = canvas.width > 1;
    return {
      screen: start.screen,
      connection,
      freshness: connection === "connected" ? (this.#verdict.cause ?? "live") : "unknown",
      holder: state ? whoHolds(state.lease).kind : null,
      holder_name: state?.lease.name ?? "",
      reason: state?.lease.holder === "human" ? state.lease.reason : "",
      private: Boolean(state?.lease.private),
      // Hermes' bot puts its request in the lease.
      help: state?.help || (state?.lease.holder === "agent" && state.lease.reason) || null,
      may_control: Boolean(state?.mayControl),
      viewers: state?.viewers ?? 0,
      width: pictured ? canvas.width : 0,
      height: pictured ? canvas.height : 0,
    };
  }
}
