// Prints the title of each page of the browser at a WebSocket's address.
import { connect } from "puppeteer-core";

const browser = await connect({ browserWSEndpoint: process.argv[2], defaultViewport: null });
for (const page of await browser.pages()) console.log(await page.title());
await browser.disconnect();
