// For benchmarks/chat.py: prints each round's CPU seconds for dottok and its peers, or one conversation's memory.

import { readFileSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { pathToFileURL } from "node:url";

const job = JSON.parse(readFileSync(0, "utf8"));
const source = (path) => import(pathToFileURL(`${job.ours}/src/${path}`));
const { fromBytes } = await source("core.js");
const { addOn } = await source("add-ons/starting.js");
const { apply } = await source("chat/prompts.js");

// This is dottok/chat, with the module from a file.
const tok = fromBytes(readFileSync(job.tok), readFileSync(job.module));
const engine = addOn(() => readFileSync(job.chatModule))(tok);
const ours = (messages) => apply(engine, messages, { addGenerationPrompt: true });

function peakBytes() {
  const resident = (field) => 1024 * readFileSync("/proc/self/status", "utf8").match(`${field}:\\s*(\\d+)`)[1];
  const messages = JSON.parse(readFileSync(job.long, "utf8"));
  ours(messages.slice(0, 2));
  globalThis.gc();
  writeFileSync("/proc/self/clear_refs", "5"); // The peak starts again from here.
  const before = resident("VmRSS");
  ours(messages);
  return resident("VmHWM") - before;
}

function rounds() {
  const { Template } = createRequire(`${job.jinja}/`)("@huggingface/jinja");
  const { Tokenizer } = createRequire(`${job.peer}/`)("@huggingface/tokenizers");
  const template = new Template(job.config.chat_template);
  const peer = new Tokenizer(JSON.parse(readFileSync(job.source, "utf8")), {});
  const theirs = (messages) => {
    const text = template.render({ ...job.config, messages, add_generation_prompt: true });
    return peer.encode(text, { add_special_tokens: false }).ids;
  };
  job.conversations.forEach((messages, index) => {
    const expected = job.ids[index];
    if (`${ours(messages)}` != `${expected}`) throw new Error("the ids differ from Python's");
    // The peers are not exact, but must do the same work.
    if (Math.abs(theirs(messages).length / expected.length - 1) > 0.05) throw new Error("the peers' ids are far off");
  });
  const seconds = (side) => {
    const start = process.cpuUsage();
    for (const messages of job.conversations) side(messages);
    const { user, system } = process.cpuUsage(start);
    return (user + system) / 1e6;
  };
  return Array.from({ length: job.roundCount }, () => [seconds(ours), seconds(theirs)]);
}

console.log(JSON.stringify(job.long ? peakBytes() : rounds()));
