// Runs one command line in Pyodide. Whatever must wait is asked of the main thread, while this one sleeps.

import { homedir } from "node:os";
import { fileURLToPath } from "node:url";
import { receiveMessageOnPort, workerData } from "node:worker_threads";
import { loadPyodide } from "pyodide";
import manifest from "../package.json" with { type: "json" };
import { mountMachine, pythonPath, pythonWords } from "./paths.js";
import { serve } from "./python.js";

const { words, port, answered, interrupt } = workerData;
/** The standard library and the converter, as bytecode. */
const ARCHIVE = fileURLToPath(new URL("converter.zip", import.meta.url));
const VARIABLES = /^(DOTTOK_|HF_|OLLAMA_MODELS$|XDG_CACHE_HOME$)/;

/** Python started from a copy of the archive, in the file system that is gone now. */
const MOVE_LIBRARY = `
import sys
copy = sys.path[sys.path[0] == ""]
sys.path[:] = [archive]
for module in sys.modules.values():
    if isinstance(paths := getattr(module, "__dict__", {}).get("__path__"), list):
        paths[:] = [path.replace(copy, archive) for path in paths]
`;

/** @type {(name: string) => (...values: unknown[]) => any} */
const service =
  (name) =>
  (...values) => {
    Atomics.store(answered, 0, 0);
    port.postMessage([name, ...values]);
    while (!Atomics.load(answered, 0)) Atomics.wait(answered, 0, 0);
    return receiveMessageOnPort(port)?.message;
  };

/** @type {(name: string) => { write: (bytes: Uint8Array) => number }} */
const stream = (name) => ({
  write(bytes) {
    // A view would be sent with all of Python's memory behind it.
    if (service("write")(name, bytes.slice())) return bytes.length;
    process.exit(141);
  },
});

if (words[0] == "--version") {
  service("write")("stdout", `dottok ${manifest.version}\n`);
  process.exit(0);
}
service("report")("Starting the converter", 0);
const variables = Object.entries(process.env).filter(([name]) => VARIABLES.test(name));
const env = Object.fromEntries(
  [...variables, ["HOME", homedir()]].map(([name, value]) => [name, pythonPath(value ?? "")]),
);
const pyodide = await loadPyodide({ stdLibURL: ARCHIVE, env });
pyodide.setStdout(stream("stdout"));
pyodide.setStderr(stream("stderr"));
serve(pyodide, { request: service("request"), report: service("report"), assemble: service("assemble") });
mountMachine(pyodide.FS);
pyodide.runPython(MOVE_LIBRARY, { globals: pyodide.toPy({ archive: pythonPath(ARCHIVE) }) });
pyodide.FS.chdir(pythonPath(process.cwd()));
const command = pyodide.pyimport("dottok.hosted.command");
pyodide.setInterruptBuffer(interrupt);
process.exit(interrupt[0] || command.main(...pythonWords(words)));
