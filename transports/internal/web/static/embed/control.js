import { Refusal, request, screenPath } from "../common/api.js";
import { until } from "../common/clock.js";

const timeout = 15000;
// How long a command waits for a connection that is being made, and its answer for the state that shows it.
const patience = 5000;

/** Takes over and hands back for the host. It calls the API, whose refusals have codes, where the page's buttons use the link. */
export class Control {
  #viewer;
  #report;

  /**
   * @param {import("../embed.js").Viewer} viewer
   * @param {import("./report.js").Report} report
   */
  constructor(viewer, report) {
    this.#viewer = viewer;
    this.#report = report;
  }

  /** @param {{reason?: string, private?: boolean}} wish with the defaults of the page's own button */
  async takeOver(wish) {
    const { lease, guest } = await this.#connected();
    await this.#change("takeover", { reason: wish.reason ?? lease.reason, private: wish.private ?? guest });
  }

  /** @param {{outcome?: string, note?: string, force?: boolean}} wish */
  async handBack(wish) {
    const { link, handover, uploading } = this.#viewer;
    const { lease, help } = await this.#connected();
    if (lease.holder === "agent") return this.#decline(help, wish);
    if (uploading() && !wish.force) throw new Refusal(409, "a file is still on its way to the screen", "uploading");
    // The call must not overtake the last keys, which travel by the link.
    if (!(await until(() => !link.unconfirmed, patience))) throw notConnected();
    if (lease.mine) handover.expect("handed_back");
    try {
      await this.#change("handback", { ...wish, epoch: lease.epoch });
    } catch (error) {
      if (error instanceof Refusal) handover.expect(null);
      throw error;
    }
  }

  /**
   * Declines the request that the host was told of, and never one that the bot has made since.
   * @param {string} asked
   * @param {{outcome?: string}} wish
   */
  async #decline(asked, wish) {
    if (wish.outcome !== "declined") throw new Refusal(409, "the bot is in control already", "not_holder");
    const { help } = await (await request(screenPath(this.#viewer.start.screen), { timeout })).json();
    if (help?.reason !== asked) throw new Refusal(404, "the bot's request has changed or ended", "no_such_request");
    await this.#change("handback", { ...wish, help_id: help.id });
  }

  /**
   * @param {"takeover" | "handback"} route
   * @param {object} body
   */
  async #change(route, body) {
    const { screen, viewer } = this.#viewer.start;
    const { epoch } = await (await request(`${screenPath(screen)}/${route}`, { timeout, body: { viewer, ...body } })).json();
    await until(() => this.#report.refusal || (this.#report.state?.lease.epoch ?? 0) >= epoch, patience);
  }

  /** Resolves to the present state. */
  async #connected() {
    const report = this.#report;
    await until(() => report.connection === "connected" || report.refusal, patience);
    if (report.connection !== "connected" || !report.state) throw notConnected();
    return report.state;
  }
}

function notConnected() {
  return new Refusal(503, "the viewer has no connection to the screen; control is unchanged", "not_connected");
}
