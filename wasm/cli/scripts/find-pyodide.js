// Prints the folder of Pyodide, which is fetched into the cache that the argument names if it is not installed.

import { reportingFailure, tool } from "../../scripts/tools.js";

await reportingFailure(async () => console.log(tool("pyodide", process.argv[2])));
