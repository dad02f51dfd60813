// Runs each line of its input as the body of an async function, and prints the result as a line.
import { createInterface } from "node:readline";
import { chromium } from "playwright-core";

const [endpoint, token] = process.argv.slice(2);
const bot = {
  chromium,
  heard: [],
  load(source) {
    const resolved = source.replace('"playwright-core"', JSON.stringify(import.meta.resolve("playwright-core")));
    return import(`data:text/javascript,${encodeURIComponent(resolved)}`);
  },
  async connect() {
    bot.browser = await chromium.connectOverCDP(endpoint, { headers: { Authorization: `Bearer ${token}` } });
    bot.closed = new Promise((resolve) => bot.browser.on("disconnected", resolve));
    const [context] = bot.browser.contexts();
    context.on("console", (message) => bot.heard.push(message.text()));
    context.on("request", (request) => bot.heard.push(request.url()));
    bot.page = context.pages().find((page) => /\/(start|home|invoice)$/.test(page.url())) ?? (await context.newPage());
  },
};
const AsyncFunction = bot.connect.constructor;
for await (const line of createInterface({ input: process.stdin })) {
  console.log(JSON.stringify(await new AsyncFunction("bot", line)(bot).then(String, String)));
}
process.exit();
