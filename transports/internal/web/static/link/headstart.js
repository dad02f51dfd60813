// What early.js hands to screen.js. They are bundled apart, so they share no module's state, and meet on the window.
import { keepToken, storedToken } from "../common/api.js";
import { Call } from "./call.js";
import { randomName, viewerIdentity } from "./identity.js";
import { keptSeat } from "./seat.js";

/**
 * @typedef {object} HeadStart
 * @property {string} screen
 * @property {string} viewer
 * @property {string} cache names this page's tile cache to the relay, which then still knows it after a reconnect
 * @property {Call} [call]
 * @property {string} [created] when the screen was, once that is known: it tells it from a later one of its name
 */

export function beginHeadStart() {
  Reflect.set(window, "headStart", callFirst());
}

/** @returns {Promise<HeadStart>} */
export function headStart() {
  return Reflect.get(window, "headStart");
}

/** @returns {Promise<HeadStart>} */
async function callFirst() {
  const screen = decodeURIComponent(location.pathname.split("/").at(-2) ?? "");
  const seat = keptSeat(screen);
  if (!storedToken() && seat?.token) keepToken(seat.token);
  const names = { viewer: await viewerIdentity(screen, seat), cache: randomName() };
  const token = storedToken();
  // A ticket would cost a round trip, and the subprotocols are the one header that a page can set. They take no other characters.
  const call = /^[\w.-]+$/.test(token) ? new Call(screen, names, ["binary", `bearer.${token}`]) : undefined;
  return { screen, ...names, call };
}
