#!/usr/bin/env node
// The `dottok` command. Python runs in a worker, so that this thread is free to fetch, to draw and to hear Ctrl-C.

import { MessageChannel, Worker } from "node:worker_threads";
import { assemblePackage } from "./packaging.js";
import { clearProgress, showProgress } from "./progress.js";
import { request } from "./request.js";

const SIGINT = 2;
/** With this much, Python reaches its own limit on recursion first, and so can name the fault. */
const STACK_SIZE_MB = 256;

const stopping = new AbortController();
const interrupt = new Int32Array(new SharedArrayBuffer(4));
const answered = new Int32Array(new SharedArrayBuffer(4));
const { port1: port, port2: workersPort } = new MessageChannel();

/** @type {Record<string, (...values: any[]) => unknown>} */
const services = {
  request: (url, headers, sizeMax) => request(url, JSON.parse(headers), sizeMax, stopping.signal),
  report: showProgress,
  assemble: assemblePackage,
  write(name, bytes) {
    clearProgress();
    return new Promise((done) => (name == "stdout" ? process.stdout : process.stderr).write(bytes, (e) => done(!e)));
  },
};

port.on("message", async ([name, ...values]) => {
  port.postMessage(await services[name](...values));
  Atomics.store(answered, 0, 1);
  Atomics.notify(answered, 0);
});
port.unref();

// A failed write is reported to its caller.
for (const stream of [process.stdout, process.stderr]) stream.on("error", () => {});
// Python unwinds, and so removes its drafts. A second signal ends the process at once.
for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) {
  process.once(signal, () => {
    interrupt[0] = SIGINT;
    stopping.abort();
  });
}

new Worker(new URL("worker.js", import.meta.url), {
  workerData: { words: process.argv.slice(2), port: workersPort, answered, interrupt },
  transferList: [workersPort],
  resourceLimits: { stackSizeMb: STACK_SIZE_MB },
})
  .on("error", (error) => console.error(stopping.signal.aborted ? "" : error))
  .on("exit", (status) => {
    clearProgress();
    process.exitCode = stopping.signal.aborted ? 130 : status;
  });
