// Prints one line for the package that `dottok package` wrote, and one for dottok's own.

import { report } from "./conformance/bundled.js";
import { facts } from "./facts.js";

const fail = (error) => print(error.stack);

report().then(print).then(facts).then(print, fail);
