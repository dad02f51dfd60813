// Has Redocly judge the document at a URL, by OpenAPI 3.1 and by its own recommendations.
import assert from "node:assert/strict";
import { argv } from "node:process";
import { createConfig, lintFromString } from "@redocly/openapi-core";

const config = await createConfig({
  extends: ["recommended"],
  rules: {
    "info-license": "off",
    "no-path-trailing-slash": "off", // net/http/pprof has one
    "no-unused-components": "off", // it overlooks the schemas of events, for which 3.1 has no keyword
    "operation-2xx-response": "off", // a WebSocket succeeds with 101
    "operation-4xx-response": "off", // /healthz has none
    "no-invalid-schema-examples": "error",
    "parameter-description": "error",
  },
});
const problems = await lintFromString({ source: await (await fetch(argv[2])).text(), config });
assert.deepEqual(problems.map(({ ruleId, location, message }) => `${ruleId} at ${location[0].pointer}: ${message}`), []);
