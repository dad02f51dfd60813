// What the wall and a screen's page both say and do about a screen's own desktop.
import { Refusal, request, screenPath } from "./api.js";

/**
 * @typedef {object} Desktop
 * @property {"unknown" | "off" | "not_installed" | "refused" | "installing" | "starting" | "running" | "stopping"} state
 * @property {string} backend
 * @property {string} [code]
 * @property {string} [message]
 * @property {string} [install]
 * @property {boolean} [can_install]
 */

// The relay gives up before this.
const commandTimeout = 200000;

/** @type {Record<Desktop["state"], string>} */
export const headings = {
  unknown: "Looking for the desktop…",
  off: "The screen is off",
  not_installed: "The desktop is not installed",
  refused: "The screen can’t start",
  installing: "Installing…",
  starting: "Starting…",
  running: "",
  stopping: "Stopping…",
};

/**
 * Whether Start could work, if only once its cause has passed.
 * @param {Desktop} desktop
 */
export function startable({ state, code }) {
  return state === "off" || (state === "refused" && code !== "bad_placement");
}

/**
 * Resolves to why it failed, or to "".
 * @param {string} screen
 * @param {"start" | "stop" | "install"} verb
 * @param {object} body
 */
export async function command(screen, verb, body = {}) {
  try {
    await request(`${screenPath(screen)}/${verb}`, { timeout: commandTimeout, body });
    return "";
  } catch (error) {
    return error instanceof Refusal ? error.message : "The relay can’t be reached.";
  }
}
