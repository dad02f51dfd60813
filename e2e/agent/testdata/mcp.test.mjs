// Runs each line of its input, in which `bot` is a client of the official SDK, and prints the result as JSON.
import { createInterface } from "node:readline";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";

const [endpoint, token] = process.argv.slice(2);
const client = new Client({ name: "test", version: "1" });
const bot = {
  errors: [],
  async call(name, parameters, signal) {
    const { content } = await client.callTool({ name, arguments: parameters }, undefined, { signal });
    return content.map((part) => part.text ?? part.mimeType).join(" ");
  },
};
client.onerror = (error) => bot.errors.push(error);
await client.connect(new StreamableHTTPClientTransport(new URL(endpoint), { requestInit: { headers: { Authorization: `Bearer ${token}` } } }));
await client.listTools();

const AsyncFunction = bot.call.constructor;
for await (const line of createInterface({ input: process.stdin })) {
  console.log(JSON.stringify(await new AsyncFunction("bot", line)(bot).then(String, String)));
}
process.exit();
