import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["transports/internal/web/bundle"] },
  js.configs.recommended,
  {
    languageOptions: { globals: globals.browser },
    rules: {
      eqeqeq: "error",
      "no-eval": "error",
      "no-var": "error",
      "prefer-const": "error",
    },
  },
  { files: ["**/*.test.{js,mjs}", "examples/*.js"], languageOptions: { globals: globals.node } },
];
