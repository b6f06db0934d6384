import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["build*/", "out/", "data/", "apps/report/d3/"] },
  js.configs.recommended,
  { rules: { eqeqeq: "error", "prefer-const": "error", "no-var": "error" } },
  // The report's scripts share one scope, whose names tsc checks.
  {
    files: ["apps/report/*.js"],
    languageOptions: { sourceType: "script" },
    rules: { "no-undef": "off" },
  },
  {
    files: ["tests/browser/*.js"],
    languageOptions: { globals: { ...globals.node, ...globals.browser } },
  },
];
