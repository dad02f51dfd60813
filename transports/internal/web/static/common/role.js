import { request } from "./api.js";

const askTimeout = 10000;

/** @type {Promise<string> | undefined} */
let role;

/** Asks the relay for the token's role once, and again only if it did not answer. That gives "". */
export function askRole() {
  role ??= request("api/v1/me", { timeout: askTimeout })
    .then(async (response) => (await response.json()).role)
    .catch(() => {
      role = undefined;
      return "";
    });
  return role;
}
