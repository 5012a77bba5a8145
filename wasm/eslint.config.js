import js from "@eslint/js";
import globals from "globals";

/** The runtime must run in Chromium 91 and in Hermes. scripts/forms.js supplies the two text classes where they lack. */
const portable = {
  files: ["src/**"],
  languageOptions: {
    ecmaVersion: 2022,
    globals: { TextEncoder: "readonly", TextDecoder: "readonly" },
  },
  rules: {
    "no-restricted-syntax": [
      "error",
      "PrivateIdentifier",
      "StaticBlock",
      "MetaProperty",
      "AwaitExpression:not(:function *)",
      "ImportDeclaration[source.value=/^node:/]",
      "Literal[regex.pattern=/\\\\p\\{|\\(\\?</]",
      "CallExpression > MemberExpression.callee[property.name=/^(at|hasOwn|findLast(Index)?|to(Sorted|Reversed|Spliced)|with|(is|to)WellFormed|groupBy)$/]",
    ],
  },
};

export default [
  { ignores: ["**/dist", "**/.next"] },
  js.configs.recommended,
  { rules: { "no-var": "error", "prefer-const": "error" } },
  { ignores: ["src/**"], languageOptions: { globals: globals.browser } },
  portable,
  // These reach for the host's own means, and catch their absence.
  { files: ["src/{gunzip,host,reading}.js"], languageOptions: { globals: globals.browser } },
  // It asks for toWellFormed before it calls that.
  { files: ["src/native/engine.js"], rules: { "no-restricted-syntax": "off" } },
  { files: ["cli/**", "scripts/**", "test/**"], languageOptions: { globals: globals.node } },
  { files: ["test/projects/jest/**"], languageOptions: { globals: globals.jest } },
];
