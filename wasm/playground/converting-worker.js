// Converts the source that it is sent, and answers with progress and then the .tok or an error.

const CONVERTER = "./converter/browser.js";

async function loadConverter() {
  // A failed import doesn't say why. The playground's own server does, in the body.
  const response = await fetch(CONVERTER);
  if (response.status == 503) throw new Error(await response.text());
  if (!response.ok) throw new Error(`this site has no converter (HTTP ${response.status}): open a .tok`);
  return /** @type {Promise<typeof import("../cli/src/browser.js")>} */ (import(CONVERTER));
}

self.onmessage = async ({ data: source }) => {
  try {
    const { convert } = await loadConverter();
    postMessage(await convert(source, { onProgress: (stage, share) => postMessage({ stage, share }) }));
  } catch (error) {
    postMessage({ error: error instanceof Error ? error.message : `${error}` });
  }
};
