// Prints a line of facts, and then the conformance suite's for the package that `dottok package` wrote.

import { report } from "./conformance/bundled.js";
import { facts } from "./facts.js";

facts()
  .then(print)
  .then(report)
  .then(print, (error) => print(`${error}\n${error.stack}`));
