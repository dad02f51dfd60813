// What lets the holder go on in a new tab, or after a phone has discarded the page. It outlives the tab, so the
// only tokens that go in are those that end with the takeover: a help link's, or one made for the purpose.
import { keepToken, request, root, screenPath, storedToken } from "../common/api.js";
import { embedded } from "../common/frame.js";
import { deviceStorage } from "../common/storage.js";

const tokenTimeout = 10000;

/** @typedef {{viewer: string, epoch: number, holder: string | null, token?: string}} Kept with the lease's epoch and viewer hash at that time */

/** @param {string} screen */
function keyOf(screen) {
  return `screenrelay seat ${root.pathname} ${screen}`;
}

/**
 * @param {string} screen
 * @returns {Kept | null}
 */
export function keptSeat(screen) {
  return JSON.parse(deviceStorage.getItem(keyOf(screen)) ?? "null");
}

/** Keeps this tab's seat for as long as it holds control. An embedded page leaves that to its host. */
export class Seat {
  #screen;
  #viewer;
  #secured = false;

  /** @param {import("./headstart.js").HeadStart} start */
  constructor({ screen, viewer }) {
    this.#screen = screen;
    this.#viewer = viewer;
  }

  /**
   * Comes before the takeover is asked for, since the page may never hear the answer.
   * @param {import("./protocol.js").State} state
   */
  reserve({ lease, guest }) {
    if (!embedded) this.#keep(lease, guest ? storedToken() : undefined);
  }

  /** @param {import("./protocol.js").State} state */
  follow(state) {
    if (embedded) return;
    const { holder, mine, epoch } = state.lease;
    const kept = keptSeat(this.#screen);
    if (holder === "agent" && epoch > (kept?.epoch ?? Infinity)) deviceStorage.removeItem(keyOf(this.#screen));
    // The holder has tapped the help link, which would show them a curtain over their own takeover.
    if (state.guest && holder === "human" && kept?.token && kept.token !== storedToken() && kept.holder === state.lease.viewer_hash) {
      keepToken(kept.token);
      location.reload();
    }
    if (mine && !this.#secured) this.#secure(state);
    else this.#secured &&= mine;
  }

  /** The relay has said that this tab's token has done its errand. */
  leave() {
    if (keptSeat(this.#screen)?.token === storedToken()) deviceStorage.removeItem(keyOf(this.#screen));
  }

  /** @param {import("./protocol.js").State} state */
  async #secure(state) {
    this.#secured = true;
    if (state.guest) return this.reserve(state);
    try {
      const response = await request(`${screenPath(this.#screen)}/resume`, { timeout: tokenTimeout, body: { viewer: this.#viewer } });
      const { token } = await response.json();
      if (this.#secured) this.#keep(state.lease, token);
    } catch {
      this.#secured = false; // the state that follows a reconnect tries again
    }
  }

  /**
   * @param {import("./protocol.js").Lease} lease
   * @param {string | undefined} token
   */
  #keep({ epoch, viewer_hash: holder }, token) {
    deviceStorage.setItem(keyOf(this.#screen), JSON.stringify({ viewer: this.#viewer, epoch, holder, token }));
  }
}
