// The screen's folder of files, as the holder may use it.
import { Refusal, request, root, screenPath, storedToken } from "../common/api.js";

const timeout = 20000;
const maxFile = 2 ** 30;

/**
 * @typedef {{name: string, size: number, modified: string, private?: boolean}} Entry
 * @typedef {{files: Entry[], downloading?: number}} Listing
 */

export class Folder {
  #path;
  #viewer;

  /** @param {import("./headstart.js").HeadStart} start */
  constructor({ screen, viewer }) {
    this.#path = screenPath(screen);
    this.#viewer = new URLSearchParams({ viewer });
  }

  /** @returns {Promise<Listing>} */
  async list() {
    return (await request(`${this.#path}/files?${this.#viewer}`, { timeout })).json();
  }

  /** @param {string} name */
  delete(name) {
    return request(`${this.#file(name)}?${this.#viewer}`, { timeout, method: "DELETE" });
  }

  /**
   * @param {string} name
   * @param {boolean} keep it outlasts this private takeover
   */
  keep(name, keep) {
    return request(`${this.#file(name)}?${this.#viewer}`, { timeout, method: "PATCH", body: { keep } });
  }

  /**
   * An address that serves the file once, so that the browser streams it to disk and its list of downloads holds no token.
   * @param {string} name
   */
  async linkTo(name) {
    const { ticket } = await (await request(`${this.#path}/ticket?${this.#viewer}`, { timeout, method: "POST" })).json();
    return new URL(`${this.#file(name)}?ticket=${ticket}`, root).href;
  }

  /**
   * Adds a file beside any of its name. Unlike fetch, XMLHttpRequest tells of progress.
   * @param {File} file
   * @param {(share: number) => void} progress
   * @param {AbortSignal} signal
   * @returns {Promise<Entry>}
   */
  add(file, progress, signal) {
    return new Promise((resolve, reject) => {
      signal.throwIfAborted();
      if (file.size > maxFile) throw new Refusal(413, "it is over the limit of 1 GiB");
      const put = new XMLHttpRequest();
      put.open("PUT", new URL(`${this.#file(file.name)}?beside=1&${this.#viewer}`, root));
      put.setRequestHeader("Authorization", `Bearer ${storedToken()}`);
      put.responseType = "json";
      put.upload.onprogress = ({ loaded, total }) => progress(loaded / (total || 1));
      put.onloadend = () => {
        if (put.status === 200 && put.response) resolve(put.response);
        else if (put.status === 0) reject(new Error());
        else reject(new Refusal(put.status, put.response?.message ?? `a proxy answered ${put.status} ${put.statusText}`));
      };
      signal.addEventListener("abort", () => put.abort());
      put.send(file);
    });
  }

  /** @param {string} name */
  #file(name) {
    return `${this.#path}/files/${encodeURIComponent(name)}`;
  }
}
