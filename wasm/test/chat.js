// Runs the conversations that tests/web/test_chat_core.py sends as JSON, and prints what each gave.

import { readFileSync } from "node:fs";
import { TokError, Trusted, load } from "dottok";
import * as chat from "dottok/chat/core";

const revive = (key, value) => {
  if (key == "now" && Array.isArray(value)) return new Date(...value);
  return value?.$trusted !== undefined ? new Trusted(value.$trusted) : value;
};
const plain = (_, value) => (ArrayBuffer.isView(value) ? Array.from(value) : value);

const results = [];
for (const { file, calls } of JSON.parse(readFileSync(0, "utf8"), revive)) {
  const tok = await load(Buffer.from(file, "base64"));
  for (const [name, messages, options] of calls) {
    try {
      results.push(chat[name](tok, messages, options));
    } catch (error) {
      if (!(error instanceof TokError)) throw error;
      results.push({ error: error.message });
    }
  }
}
console.log(JSON.stringify(results, plain));
