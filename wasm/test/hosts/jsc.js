/* global readFile */

import "./jsc-shims.js";
import { fromBytes } from "dottok";
import { digests } from "./digest.js";

digests((name) => fromBytes(readFile(`${name}.tok`, "binary"))).then(print, print);
