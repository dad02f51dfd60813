// Claude does a job on the screen: node examples/anthropic.js "THE JOB", with TOKEN and ANTHROPIC_API_KEY set.
import Anthropic from "@anthropic-ai/sdk";
import { askForHelp, HELP, Screen, SKIPPED } from "./screen.js";

const anthropic = new Anthropic();
const screen = new Screen("anthropic", { action: "screenshot", duration: 2 });

/** @type {(text: string) => Anthropic.TextBlockParam} */
const text = (text) => ({ type: "text", text });
/** @type {(data: string) => Anthropic.ImageBlockParam} */
const image = (data) => ({ type: "image", source: { type: "base64", media_type: "image/png", data } });

/** @type {Anthropic.MessageParam[]} */
const messages = [{ role: "user", content: [text(process.argv[2]), image((await screen.look()).png)] }];
for (;;) {
  const { content } = await anthropic.messages.create({
    model: process.env.MODEL ?? "claude-sonnet-5-6",
    max_tokens: 4096,
    tools: [{ type: "computer_toolset_20260801" }, { name: HELP.name, description: HELP.description, input_schema: HELP.parameters }],
    messages,
  });
  const calls = content.filter((block) => block.type === "tool_use");
  if (calls.length === 0) {
    console.log(content.map((block) => (block.type === "text" ? block.text : "")).join(""));
    break;
  }

  /** @type {Anthropic.ContentBlockParam[]} */
  const answers = [];
  let failed = false;
  for (const call of calls) {
    const { reason } = /** @type {{reason: string}} */ (call.input);
    /** @type {{png?: string, error?: string}} */
    const result = failed ? SKIPPED : await (call.name === HELP.name ? askForHelp(reason) : screen.act(call));
    failed = Boolean(result.error);
    const content = [result.png ? image(result.png) : text(JSON.stringify(result))];
    answers.push({ type: "tool_result", tool_use_id: call.id, toolset_name: call.toolset_name, is_error: failed, content });
  }
  // Claude takes its own screenshots, but one that follows a takeover must be ours.
  if (failed || calls.some((call) => call.name === HELP.name)) {
    const { png, note } = await screen.look();
    answers.push(text(note ?? "This is the screen now."), image(png));
  }
  messages.push({ role: "assistant", content }, { role: "user", content: answers });
}
