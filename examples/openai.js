// An OpenAI model does a job on the screen: node examples/openai.js "THE JOB", with TOKEN and OPENAI_API_KEY set.
import OpenAI from "openai";
import { askForHelp, confirmOrExit, HELP, Screen, SKIPPED } from "./screen.js";

const openai = new OpenAI();
const screen = new Screen("openai", { type: "screenshot" });

/** @param {{png?: string}} result */
const dataURL = ({ png }) => `data:image/png;base64,${png}`;

/** @type {OpenAI.Responses.ResponseInput} */
let input = [{ role: "user", content: process.argv[2] }];
/** @type {string | undefined} */
let previous;
await screen.look();
for (;;) {
  /** @type {OpenAI.Responses.Response} */
  const response = await openai.responses.create({
    model: process.env.MODEL ?? "gpt-5.6-sol",
    tools: [{ type: "computer" }, { type: "function", strict: false, ...HELP }],
    previous_response_id: previous,
    input,
  });
  const calls = response.output.filter((item) => item.type === "computer_call" || item.type === "function_call");
  if (calls.length === 0) {
    console.log(response.output_text);
    break;
  }

  /** @type {{png?: string, error?: string}[]} */
  const results = [];
  for (const call of calls) {
    const flagged = call.type === "computer_call" && call.pending_safety_checks?.length > 0;
    if (flagged) await confirmOrExit(call);
    if (results.at(-1)?.error) results.push(SKIPPED);
    else results.push(await (call.type === "function_call" ? askForHelp(JSON.parse(call.arguments).reason) : screen.act(call, flagged)));
  }

  // A computer_call that was done has its screenshot. It has no place for an error, so a message follows it.
  const now = results.every((result) => result.png) ? undefined : await screen.look();
  input = calls.map((call, i) =>
    call.type === "function_call"
      ? { type: "function_call_output", call_id: call.call_id, output: JSON.stringify(results[i]) }
      : {
          type: "computer_call_output",
          call_id: call.call_id,
          acknowledged_safety_checks: call.pending_safety_checks,
          output: { type: "computer_screenshot", image_url: dataURL(now ?? results[i]) },
        },
  );
  if (now) {
    const text = [results.find((result) => result.error)?.error, now.note, "This is the screen now."].filter(Boolean).join("\n");
    input.push({ role: "user", content: [{ type: "input_text", text }, { type: "input_image", detail: "auto", image_url: dataURL(now) }] });
  }
  previous = response.id;
}
