// Makes a package with models inside from a built runtime, such as an installed `dottok`. It needs only Node.

import { cpSync, readFileSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { BUNDLED, ENTRIES, manifestFields } from "./entries.js";
import { FORMS, write } from "./forms.js";
import { pack } from "./pack.js";
import { manifestOf, stop } from "./tools.js";

/**
 * @typedef {object} Order
 * @property {string} runtime A folder with the package.json, src/, types/ and dist/ of `dottok`.
 * @property {string} root The folder to fill.
 * @property {string} name From `packageName`.
 * @property {{ name: string, file: string }[]} models A name matches `[a-z0-9][a-z0-9._-]*`.
 * @property {string[]} entries Those of `dottok` to offer too, such as "./chat".
 * @property {boolean} [isNative] Whether React Native gets the form that asks for the Turbo Module.
 */

const NAME = /^(@[a-z0-9][a-z0-9._-]*\/)?[a-z0-9][a-z0-9._-]*$/;
const NAME_LENGTH_MAX = 214;

/**
 * The name that was asked for, or else one from the folder's.
 * @type {(asked: string | null | undefined, folder: string) => string}
 */
export function packageName(asked, folder) {
  if (asked == null) {
    const name = basename(resolve(folder))
      .toLowerCase()
      .replace(/[^a-z0-9._]+/g, "-");
    return name.replace(/^[-._]+|[-._]+$/g, "").slice(0, 64) || "tokenizer";
  }
  if (NAME.test(asked) && asked.length <= NAME_LENGTH_MAX) return asked;
  stop(
    `npm doesn't allow the name ${JSON.stringify(asked)}: use up to ${NAME_LENGTH_MAX} small letters, digits and ` +
      "`-._`, as in my-tokenizer or @my-app/tokenizer",
  );
}

/** @type {(names: string[]) => string} */
const typesOf = (names) => `import type { LoadOptions, Tokenizer } from "./tokenizer.js";

export * from "./index.js";

export type BundledName = ${names.map((name) => JSON.stringify(name)).join(" | ")};

/** The models that are inside this package. */
export const bundledNames: readonly BundledName[];

/** Opens a model that is inside this package, by default the first. Calls without options share a tokenizer. */
export function bundled(name?: BundledName, options?: LoadOptions): Promise<Tokenizer>;
`;

/** @type {(order: Order) => void} */
function writeModels({ root, models, isNative }) {
  const dist = join(root, "dist");
  for (const { name, file } of models) {
    const bytes = readFileSync(file);
    const value = `["${pack(bytes)}", ${bytes.length}];\n`;
    write(join(dist, "models", `${name}.js`), `export default ${value}`);
    write(join(dist, "cjs", "models", `${name}.js`), `exports.default = ${value}`);
  }
  for (const { folder, format } of Object.values(FORMS).filter((form) => isNative || form != FORMS.native)) {
    const rows = models.map(({ name }) =>
      format == "cjs"
        ? `["${name}", () => Promise.resolve(require("../cjs/models/${name}.js"))]`
        : `["${name}", () => import("${folder == "." ? "." : ".."}/models/${name}.js")]`,
    );
    const exporting = format == "cjs" ? "module.exports =" : "export default";
    write(join(dist, folder, "models.js"), `${exporting} [${rows.join(", ")}];\n`);
  }
}

/** @type {(order: Order, description: string) => void} */
function writeManifests({ runtime, root, name, entries, isNative }, description) {
  /** @type {(folder: string, fields: object) => void} */
  const writeManifest = (folder, fields) =>
    write(join(root, folder, "package.json"), `${JSON.stringify(fields, null, 2)}\n`);
  const { version, license, type, sideEffects } = manifestOf(runtime);
  const offered = { ".": BUNDLED, ...Object.fromEntries(entries.map((path) => [path, ENTRIES[path]])) };
  const fields = manifestFields(offered, {}, isNative ? "native" : undefined);
  // The root has no "type", because the autolinkers read react-native.config.js as CommonJS.
  writeManifest(".", { name, version, description, license, ...fields });
  for (const folder of ["src", "types", "dist"]) writeManifest(folder, { type, sideEffects });
}

/**
 * Gives the first lines of an app that uses the package.
 * @type {(order: Order) => string}
 */
export function assemble(order) {
  const { runtime, root, name } = order;
  const names = order.models.map((model) => model.name);
  const description = `The dottok tokenizer, with ${names.join(", ")} inside`;
  for (const folder of ["src", "types", "dist"]) cpSync(join(runtime, folder), join(root, folder), { recursive: true });
  for (const folder of ["types", "dist/cjs/types"]) write(join(root, folder, BUNDLED.types), typesOf(names));
  writeModels(order);
  writeManifests(order, description);

  const chat = order.entries.includes("./chat") ? `import { prepareChat, replyStream } from "${name}/chat";\n` : "";
  const usage = `import { bundled } from "${name}";\n${chat}\nconst tok = await bundled();\nconst ids = tok.encode("Hi");\n`;
  const readme = `# ${name}\n\n${description}. \`dottok package\` wrote this folder.\n\n\`\`\`js\n${usage}\`\`\`\n`;
  write(join(root, "README.md"), readme);
  return usage;
}
