// Messages to and from the host. A browser runs this page only under sites in `embed_origins`, by the policy's
// frame-ancestors, and a frame ends with its parent's document. So whatever is `parent` has been checked.
import { Refusal } from "../common/api.js";

const version = 1;
const unreachable = { code: "unreachable", message: "the relay did not answer; the next state tells what has happened" };

/** @typedef {{fields: Record<string, "string" | "boolean">, run(fields: any): unknown}} Command */

export class Channel {
  /** The host's. Where the browser does not tell it, the host's first message does. */
  #origin = location.ancestorOrigins?.[0] ?? "null";
  /** @type {Promise<unknown>} */
  #turn = Promise.resolve();

  /**
   * @param {string} type
   * @param {object} fields
   */
  send(type, fields = {}) {
    const message = { screenrelay: version, type, ...fields };
    if (this.#origin !== "null") parent.postMessage(message, this.#origin);
    else if (type === "ready") parent.postMessage(message, "*");
  }

  /**
   * Runs the host's commands one at a time, in order, and answers each.
   * @param {Record<string, Command>} commands
   */
  obey(commands) {
    addEventListener("message", ({ source, origin, data }) => {
      if (source !== parent || origin === "null" || data?.screenrelay === undefined) return;
      this.#origin = origin;
      this.#turn = this.#turn.then(() => this.#answer(commands, data)).catch(reportError);
    });
  }

  /**
   * @param {Record<string, Command>} commands
   * @param {Record<string, unknown>} message
   */
  async #answer(commands, { screenrelay, type, id, ...fields }) {
    try {
      if (screenrelay !== version) throw new Refusal(400, `this viewer speaks version ${version}`, "unsupported_version");
      if (typeof type !== "string" || !Object.hasOwn(commands, type)) {
        throw new Refusal(400, `type must be one of ${Object.keys(commands).join(", ")}`, "unknown_command");
      }
      checkFields(fields, commands[type].fields);
      await commands[type].run(fields);
      this.send("result", { id, command: type, ok: true });
    } catch (error) {
      const { code, message } = error instanceof Refusal ? error : unreachable;
      this.send("result", { id, command: type, ok: false, code, message });
    }
  }
}

/**
 * A misspelt field is an error, or a takeover meant to be private could be public.
 * @param {Record<string, unknown>} fields
 * @param {Command["fields"]} known
 */
function checkFields(fields, known) {
  for (const [name, value] of Object.entries(fields)) {
    if (!Object.hasOwn(known, name)) throw new Refusal(400, `this command has no field ${name}`, "bad_request");
    if (value !== undefined && typeof value !== known[name]) throw new Refusal(400, `${name} must be a ${known[name]}`, "bad_request");
  }
}
