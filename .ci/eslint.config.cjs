// CommonJS, because only `require` finds the packages in the cache through NODE_PATH.

const js = require("@eslint/js");
const globals = require("globals");

module.exports = [
  js.configs.recommended,
  { files: ["host/**/*.{js,mjs}"], languageOptions: { globals: globals.browser } },
  { files: [".ci/**/*.{js,cjs,mjs}"], languageOptions: { globals: globals.node } },
  // A test runs in Node, and hands functions to the page that it drives.
  { files: ["**/tests/**/*.{js,cjs,mjs}"], languageOptions: { globals: { ...globals.node, ...globals.browser } } },
];
