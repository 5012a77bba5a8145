// Runs the calls that tests/web/api.py sends as JSON, and prints what each gave.

import { readFileSync } from "node:fs";
import { Run, TokError, Trusted, load } from "dottok";
import { applyChatTemplate } from "dottok/chat";

const revive = (_, value) =>
  value?.$trusted !== undefined ? new Trusted(value.$trusted) : value?.$run ? new Run(...value.$run) : value;
const plain = (_, value) => (ArrayBuffer.isView(value) ? Array.from(value, Number) : (value ?? null));

const { file, calls } = JSON.parse(readFileSync(0, "utf8"), revive);
const tok = await load(file);
const methods = {
  ...tok,
  get: (name) => tok[name],
  applyChatTemplate: (...args) => applyChatTemplate(tok, ...args),
  stream(prompt, ids, options) {
    const stream = tok.decodeStream(prompt, options);
    return [...ids.map(stream.step), stream.flush(), stream.stopped, ...ids.slice(0, 2).map(stream.step)];
  },
};

const results = calls.map(([name, ...args]) => {
  try {
    return methods[name](...args);
  } catch (error) {
    if (!(error instanceof TokError)) throw error;
    return { error: error.message };
  }
});
console.log(JSON.stringify(results, plain));
