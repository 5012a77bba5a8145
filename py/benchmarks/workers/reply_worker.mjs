// For benchmarks/replies.py: prints each round's CPU seconds for a step of a reply, and for one of a decode stream.

import { readFileSync } from "node:fs";
import { pathToFileURL } from "node:url";

const job = JSON.parse(readFileSync(0, "utf8"));
const source = (path) => import(pathToFileURL(`${job.ours}/src/${path}`));
const { fromBytes } = await source("core.js");
const { addOn } = await source("add-ons/starting.js");
const { createReply } = await source("chat/reply.js");

// This is dottok/chat, with the module from a file.
const tok = fromBytes(readFileSync(job.tok), readFileSync(job.module));
const engine = addOn(() => readFileSync(job.chatModule))(tok);
const sides = [
  () => createReply(engine, job.prompt, { tools: job.tools }),
  () => tok.decodeStream(job.prompt),
];

function secondsPerStep(start) {
  const streams = Array.from({ length: 1 + job.stepCount / job.ids.length }, start);
  const began = process.cpuUsage();
  for (const stream of streams) for (const id of job.ids) stream.step(id);
  const { user, system } = process.cpuUsage(began);
  return (user + system) / 1e6 / streams.length / job.ids.length;
}

// The first rounds are the compiler's.
const rounds = Array.from({ length: 2 * job.rounds }, () => sides.map(secondsPerStep));
console.log(JSON.stringify(rounds.slice(job.rounds)));
