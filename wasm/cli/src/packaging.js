// The JavaScript half of `dottok package`, around the `dottok` that is installed beside this package.

import { createRequire } from "node:module";
import { dirname } from "node:path";
import { assemble, packageName } from "../../scripts/assemble.js";
import { hostPath } from "./paths.js";

/** @type {Record<string, (job: any) => string>} */
const STEPS = {
  name: ({ name, folder }) => packageName(name, hostPath(folder)),
  write: ({ name, root, models }) =>
    assemble({
      name,
      runtime: dirname(createRequire(import.meta.url).resolve("dottok/package.json")),
      root: hostPath(root),
      models: models.map((/** @type {any} */ model) => ({ ...model, file: hostPath(model.file) })),
      entries: ["./chat", "./constraints", "./transformers"],
    }),
};

/** @type {(step: string, job: string) => string} */
export function assemblePackage(step, job) {
  try {
    return JSON.stringify({ value: STEPS[step](JSON.parse(job)) });
  } catch (error) {
    return JSON.stringify({ error: error instanceof Error ? error.message : error });
  }
}
