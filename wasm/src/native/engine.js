// The engine over the Turbo Module, which has chat and constraints inside.

import { NO_WORDS, checkAbi, checked, createEngine } from "../engine.js";
import { toText } from "../text.js";

/** @import { Engine, Output, Request } from "../engine.js" */

const LONE_SURROGATES = /[\ud800-\udfff]/gu;

/**
 * JavaScriptCore's JSI would end the text at a lone surrogate.
 * @type {(text: any) => string}
 */
const wellFormed = (text) => (text.toWellFormed ? text.toWellFormed() : text.replace(LONE_SURROGATES, "\ufffd"));

/** @type {(Output: any, data?: string | ArrayBuffer) => unknown} */
function converted(Output, data) {
  if (Output !== String) return new Output(data ?? 0);
  return typeof data == "object" ? toText(new Uint8Array(data)) : (data ?? "");
}

/** @type {(module: NonNullable<typeof import("./turbo-module.js").turboModule>, file: Uint8Array, cacheSize: number) => Engine} */
export function openNative(module, file, cacheSize) {
  checkAbi(module.abiVersion());
  const run = checked(module.open(file, cacheSize));

  /** @type {(call: number, request: Request, Output?: Output) => object} */
  const attempt = (call, { flags = 0, texts, goesOn, reach = 0, ids, words, value, buffer, handle }, Output) => {
    const givesText = Output === String;
    const reply = run(call, flags, texts?.map(wellFormed), goesOn, reach, ids, words, value, buffer, handle, givesText);
    if (reply.status) return reply;
    reply.data = Output && converted(Output, reply.data);
    reply.words = reply.words ? new Uint32Array(reply.words) : NO_WORDS;
    return reply;
  };

  return createEngine("native", attempt, (handle) => module.drop(handle));
}
