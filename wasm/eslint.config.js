import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["**/dist"] },
  js.configs.recommended,
  { languageOptions: { globals: globals.browser }, rules: { "no-var": "error", "prefer-const": "error" } },
  { files: ["scripts/**", "test/**"], languageOptions: { globals: globals.node } },
];
