// In Node, with the entry that the first argument names, and a .tok of each model in this folder.

import { conform } from "./run.js";
import suite from "./suite.js";

const api = { ...(await import(process.argv[2])), ...(await import(`${process.argv[2]}/chat/core`)) };
console.log(await conform(suite, (name) => api.load(`${name}.tok`), api));
