// Gemini does a job on the screen: node examples/gemini.js "THE JOB", with TOKEN and GEMINI_API_KEY set.
import { Environment, GoogleGenAI } from "@google/genai";
import { askForHelp, confirmOrExit, HELP, Screen, SKIPPED } from "./screen.js";

const gemini = new GoogleGenAI({});
const screen = new Screen("gemini", { name: "take_screenshot" });

/** @param {string} data */
const image = (data) => ({ inlineData: { mimeType: "image/png", data } });

/** @type {import("@google/genai").Content[]} */
const contents = [{ role: "user", parts: [{ text: process.argv[2] }, image((await screen.look()).png)] }];
for (;;) {
  const response = await gemini.models.generateContent({
    model: process.env.MODEL ?? "gemini-3.8-flash",
    config: {
      tools: [
        { computerUse: { environment: Environment.ENVIRONMENT_BROWSER } },
        { functionDeclarations: [{ name: HELP.name, description: HELP.description, parametersJsonSchema: HELP.parameters }] },
      ],
    },
    contents,
  });
  const calls = response.functionCalls;
  if (!calls) {
    console.log(response.text);
    break;
  }

  /** @type {{error?: string, png?: undefined, safety_acknowledgement?: string}[]} */
  const results = [];
  for (const call of calls) {
    const { reason, safety_decision: safety } = /** @type {{reason: string, safety_decision?: {decision: string}}} */ (call.args ?? {});
    const flagged = safety?.decision === "require_confirmation";
    if (flagged) await confirmOrExit(call);
    const result = results.at(-1)?.error ? SKIPPED : await (call.name === HELP.name ? askForHelp(reason) : screen.act(call, flagged));
    results.push({ ...result, png: undefined, safety_acknowledgement: flagged ? "true" : undefined });
  }

  // Gemini wants a screenshot and an address with each answer.
  const { png, url = "about:blank", note } = await screen.look();
  const parts = calls.map(({ id, name }, i) => ({
    functionResponse: { id, name, response: { ...results[i], url, screen: note }, parts: [image(png)] },
  }));
  contents.push(response.candidates?.[0].content ?? {}, { role: "user", parts });
}
