// Runs the converter in a worker, and shows how far it is. This file is loaded only when something needs converting.

import { find } from "./dom.js";

/** @import { Located } from "./dropping.js" */

const SCRIPT = "converting-worker.js";

/** The page's policy lets no string become a script's address, but for this one. */
const address =
  /** @type {any} */ (window).trustedTypes
    ?.createPolicy("converter", { createScriptURL: () => SCRIPT })
    .createScriptURL("") ?? SCRIPT;

/** @type {Promise<unknown>} */
let queue = Promise.resolve();

/**
 * Gives the .tok, or nothing if the person cancels. Conversions take turns, as each needs hundreds of megabytes.
 * @type {(source: Located[] | string, name: string) => Promise<File | undefined>}
 */
export function convert(source, name) {
  const result = queue.then(() => convertNow(source, name));
  queue = result.catch(() => {});
  return result;
}

/** @type {typeof convert} */
async function convertNow(source, name) {
  const banner = find("#converting");
  const status = find("p", HTMLElement, banner);
  const bar = find("progress", HTMLProgressElement, banner);
  const doing = typeof source == "string" ? `Fetching ${name} from huggingface.co` : `Converting ${name} in this page`;
  status.textContent = `${doing}. Loading the converter, about 7 MB…`;
  bar.removeAttribute("value");
  banner.hidden = false;
  banner.scrollIntoView({ block: "nearest" });

  const worker = new Worker(address, { type: "module" });
  try {
    return await new Promise((resolve, reject) => {
      find("button", HTMLElement, banner).onclick = () => resolve(undefined);
      worker.onerror = ({ message }) => reject(new Error(message || `cannot fetch ${SCRIPT}`));
      worker.onmessage = ({ data }) => {
        if (data.error) return reject(new Error(data.error));
        if (data.bytes) return resolve(new File([data.bytes], `${data.name}.tok`));
        status.textContent = `${doing}. ${data.stage}…`;
        bar.value = data.share;
      };
      worker.postMessage(source);
    });
  } finally {
    worker.terminate();
    banner.hidden = true;
  }
}
