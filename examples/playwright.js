// Prints a page's text, and has a person sign in if the page wants that: node examples/playwright.js URL, with TOKEN set.
import { setTimeout as sleep } from "node:timers/promises";
import { chromium } from "playwright-core";
import { askForHelp, call, headers, SCREEN } from "./screen.js";

/** The job, which must be safe to begin again. It returns nothing if the page wants a password. @param {string} url */
async function read(url) {
  const browser = await chromium.connectOverCDP(`${SCREEN.replace("http", "ws")}/cdp`, { headers });
  try {
    const [context] = browser.contexts(); // has the logins
    const page = context.pages()[0] ?? (await context.newPage());
    await page.bringToFront();
    await page.goto(url);
    return (await page.locator("input[type=password]").count()) > 0 ? undefined : await page.innerText("body");
  } finally {
    await browser.close(); // only disconnects
  }
}

const url = process.argv[2];
for (;;) {
  const { lease } = await call("");
  if (lease.holder === "human") {
    await sleep(500);
    continue;
  }
  try {
    const text = await read(url);
    if (text !== undefined) {
      console.log(text);
      break;
    }
    const { outcome, note, error } = await askForHelp(`Please sign in to ${new URL(url).host}`);
    if (outcome === "declined" || outcome === "dismissed") {
      console.error(`Nobody signed in: ${note || outcome}`);
      process.exit(1);
    }
    if (error) throw new Error(error);
  } catch (error) {
    // A takeover ends the session wherever it was, and changes the epoch.
    if ((await call("")).lease.epoch === lease.epoch) throw error;
  }
}
