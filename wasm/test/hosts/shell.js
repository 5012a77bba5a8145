// Node, Deno and Bun.

import { load } from "dottok";
import { digests } from "./digest.js";

console.log(await digests((name) => load(`${name}.tok`)));
