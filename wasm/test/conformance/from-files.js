// In Node, with the entry that the first argument names, and a .tok of each model in this folder.

import { conform } from "./run.js";
import suite from "./suite.js";

const entries = await Promise.all(["", "/chat", "/constraints"].map((path) => import(process.argv[2] + path)));
const api = Object.assign({}, ...entries);
console.log(await conform(suite, (name) => api.load(`${name}.tok`), api));
