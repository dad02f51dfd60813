// A site that shows screens in its own page: node examples/embed.js SCREEN…, with ADMIN_TOKEN set. See docs/embedding.md.
import { readFileSync } from "node:fs";
import { createServer } from "node:http";

const { RELAY = "http://127.0.0.1:6080", ADMIN_TOKEN, HOST = "localhost", PORT = "8080", TTL = "15m" } = process.env;
const screens = process.argv.slice(2);
if (!ADMIN_TOKEN || screens.length === 0) throw new Error("name a screen, and set ADMIN_TOKEN to what `screenrelay token --role admin` prints");

/** @type {Map<string, string>} the ID of each screen's token; a product keeps one for each person's session */
const tokenIDs = new Map();

/** @param {string} route @param {object} body */
function post(route, body) {
  return fetch(`${RELAY}/api/v1/${route}`, { method: "POST", headers: { Authorization: `Bearer ${ADMIN_TOKEN}` }, body: JSON.stringify(body) });
}

/** Renews the screen's token, which keeps a takeover as it is, or else makes one. @param {string} screen */
async function tokenFor(screen) {
  const known = tokenIDs.get(screen);
  let response = known ? await post(`tokens/${known}/renew`, { ttl: TTL }) : undefined;
  if (!response || response.status === 404) response = await post("tokens", { role: "control", screen, name: "Customer", ttl: TTL });
  const { id, token, message } = await response.json();
  if (!response.ok) throw new Error(message);
  tokenIDs.set(screen, id);
  return token;
}

const server = createServer(async ({ method, url = "" }, response) => {
  if (url === "/screens") return response.end(JSON.stringify({ relay: RELAY, screens }));
  if (method !== "POST") return response.setHeader("Content-Type", "text/html").end(readFileSync(new URL("embed.html", import.meta.url)));
  // Here a product checks who is signed in, and that the screen is theirs.
  const screen = screens.find((name) => url === `/token/${name}`);
  if (!screen) return response.writeHead(403).end("that is not your screen");
  await tokenFor(screen).then((token) => response.end(token), (error) => response.writeHead(502).end(error.message));
});
server.listen(Number(PORT), HOST, () => console.log(`open http://${HOST}:${/** @type {any} */ (server.address()).port}/`));
