import { load } from "dottok";

// Awaited in the handler: a message that came before the handler was set would be lost.
const loading = load(new URL("../gpt2.tok", import.meta.url));

self.onmessage = async ({ data: text }) => {
  const ids = (await loading).encode(text);
  self.postMessage(ids, [ids.buffer]);
};
