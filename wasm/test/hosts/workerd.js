import { fromBytes } from "dottok";
import { digests } from "./digest.js";
import * as files from "./files.js";

// At global scope, where nothing may be compiled or awaited.
const tokenizers = Object.fromEntries(Object.entries(files).map(([name, file]) => [name, fromBytes(file)]));

export default { fetch: async () => new Response(await digests((name) => tokenizers[name])) };
