// From whatever `load` is given to its bytes.

import { isGzipped, toBytes } from "./bytes.js";
import { fail } from "./error.js";
import { gunzip } from "./gunzip.js";

/** @type {(address: any) => unknown} */
function request(address) {
  // No `import` here: bundlers would try to resolve it. And no probe for a web address: Vercel's edge throws at it.
  const files = !/^(https?|data|blob):/i.test(address) && globalThis.process?.getBuiltinModule?.("fs");
  const path = /^file:/.test(address) ? new URL(address) : address;
  // A host with both files and a page, such as Electron or jsdom, fetches what is not a file.
  const hasPage = globalThis.location && globalThis.fetch;
  return files && (!hasPage || files.existsSync(path)) ? files.readFileSync(path) : fetch(address);
}

/** @type {(source: any) => Promise<any>} */
export async function read(source) {
  let data;
  try {
    source = await source;
    data = await (typeof source == "string" || source?.href ? request(source) : source);
    if (data?.ok === false) throw `HTTP ${data.status}`;
    if (data?.arrayBuffer) data = await data.arrayBuffer();
  } catch (error) {
    fail(`cannot fetch ${source?.url ?? source}`, error);
  }
  return isGzipped(data) ? gunzip(toBytes(data)).catch((error) => fail("cannot gunzip", error)) : data;
}
