import { load } from "dottok";

// Awaited in the handler: a message that came before the handler was set would be lost.
const loading = load(new URL("../gpt2.tok", import.meta.url));

self.onmessage = async ({ data: text }) => {
  try {
    const ids = (await loading).encode(text);
    self.postMessage({ ids }, [ids.buffer]);
  } catch (error) {
    // A rejection in a worker never reaches the page by itself.
    self.postMessage({ error: error.message });
  }
};
