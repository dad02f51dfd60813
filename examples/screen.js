// What the examples share: calls to one screen, and what to do when a person steps in. See docs/dialects.md.
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";

export const { SCREEN = "http://127.0.0.1:6080/api/v1/screens/default", TOKEN } = process.env;
export const headers = { Authorization: `Bearer ${TOKEN}` };
if (!TOKEN) throw new Error("set TOKEN to what `screenrelay token --role agent` prints");

/** @typedef {{action: string, png?: string, url?: string, coordinate?: number[]}} Result */

/** The relay's answer to a call that it refused. */
class Refusal extends Error {
  /** @param {{code: string, message: string}} answer */
  constructor({ code, message }) {
    super(`${code}: ${message}`);
    this.code = code;
  }
}

/** Gets a route, or posts a body to it. @param {string} route @param {object} [body] @returns {Promise<any>} */
export async function call(route, body) {
  const response = await fetch(SCREEN + route, { method: body ? "POST" : "GET", headers, body: JSON.stringify(body) });
  if (!response.ok) throw new Refusal(await response.json());
  return response.json();
}

/** A screen as one model sees it. */
export class Screen {
  #batch;
  #screenshot;
  /** The lease's epoch at the model's last look. Actions name it, so none lands on a screen that a person has had since. */
  #epoch = /** @type {number | undefined} */ (undefined);

  /** @param {string} dialect @param {object} screenshot that dialect's action for one */
  constructor(dialect, screenshot) {
    this.#batch = { dialect, width: 1280, height: 800 };
    this.#screenshot = screenshot;
  }

  /**
   * Does one of the model's actions. A refusal is for the model to read: sent again, the action might be done twice.
   * @param {object} action @param {boolean} [confirmed] a person has agreed to it
   * @returns {Promise<Partial<Result> & {error?: string}>}
   */
  async act(action, confirmed) {
    try {
      return (await call("/actions", { ...this.#batch, epoch: this.#epoch, confirmed, actions: [action] })).results[0];
    } catch (error) {
      if (error instanceof Refusal) return { error: error.message };
      throw error;
    }
  }

  /** Takes a screenshot, once no person has control. @returns {Promise<{png: string, url?: string, note?: string}>} */
  async look() {
    for (;;) {
      try {
        const { epoch, results } = await call("/actions", { ...this.#batch, actions: [this.#screenshot] });
        const note = epoch === (this.#epoch ?? epoch) ? undefined : "A person has had control, and may have changed anything.";
        this.#epoch = epoch;
        return { ...results[0], note };
      } catch (error) {
        if (!(error instanceof Refusal && error.code === "human_has_control")) throw error;
        await sleep(500);
      }
    }
  }
}

/** The answer to the calls that follow a failed one in the same turn. */
export const SKIPPED = { error: "Not done, since an earlier action of this turn failed." };

/** A tool to give the model, whose calls go to askForHelp. */
export const HELP = {
  name: "ask_for_help",
  description: "Ask a person to take over for what you cannot or must not do, such as a login or a CAPTCHA. Returns when they have.",
  parameters: { type: /** @type {const} */ ("object"), properties: { reason: { type: "string" } }, required: ["reason"] },
};

/** Waits for a person's answer. @param {string} reason @returns {Promise<{outcome?: string, note?: string, error?: string}>} */
export async function askForHelp(reason) {
  try {
    const { help } = await call("/help", { reason });
    console.error(`Help is needed at ${help.url}`);
    for (;;) {
      const { outcome, note } = await call("/help/wait", { id: help.id, timeout: 50 });
      if (outcome !== "pending") return { outcome, note };
    }
  } catch (error) {
    if (error instanceof Refusal) return { error: error.message };
    throw error;
  }
}

/** Shows a call that its vendor has flagged, and ends the program unless the person at the terminal agrees. @param {object} flagged */
export async function confirmOrExit(flagged) {
  console.error(`${JSON.stringify(flagged, null, 2)}\nThe model's vendor wants you to confirm this. Go ahead? [y/N]`);
  const terminal = createInterface({ input: process.stdin });
  const { value: answer = "" } = process.stdin.readableEnded ? {} : await terminal[Symbol.asyncIterator]().next();
  terminal.close();
  if (!/^y(es)?$/i.test(answer.trim())) {
    console.error("Not confirmed, so the job ends here.");
    process.exit(1);
  }
}
