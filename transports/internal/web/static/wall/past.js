import { linkTo, request, screenPath } from "../common/api.js";
import { setText } from "../common/dom.js";
import { askRole } from "../common/role.js";

const askTimeout = 10000;

/** A card's link to the player. While the bot is stuck, it leads to the moment when that began. */
export class ReplayLink {
  #link;
  #screen;
  #stuckAt = "";
  #asking = false;

  /**
   * @param {HTMLAnchorElement} link
   * @param {string} screen
   */
  constructor(link, screen) {
    this.#link = link;
    this.#screen = screen;
  }

  /** @param {import("./card.js").ScreenState} state */
  async update({ edge, activity: { stuck } }) {
    if (edge || !["watch", "control", "admin"].includes(await askRole())) return;
    if (!stuck) this.#stuckAt = "";
    else if (!this.#stuckAt && !this.#asking) this.#askSinceWhen();
    const at = this.#stuckAt;
    const href = linkTo(`screens/${encodeURIComponent(this.#screen)}/replay/`) + (at && `&at=${at}`);
    if (this.#link.href === href) return;
    const label = at ? `Replay ${new Date(at).toLocaleTimeString([], { timeStyle: "short" })}` : "Replay";
    setText(this.#link, label);
    Object.assign(this.#link, { href, ariaLabel: `${label}: ${this.#screen}`, hidden: false });
  }

  async #askSinceWhen() {
    this.#asking = true;
    try {
      const path = `${screenPath(this.#screen)}/history?type=activity.stuck,activity.resumed&last=true&limit=1`;
      const [event] = (await (await request(path, { timeout: askTimeout })).json()).events;
      // The journal may be a moment behind the state.
      if (event?.type === "activity.stuck") this.#stuckAt = event.time;
    } catch {
      // The next update asks again.
    }
    this.#asking = false;
  }
}
