// Compiled with the DOM's types, whose objects ours describe without naming them.

import { load } from "dottok";
import * as core from "dottok/core";

export async function use(module: WebAssembly.Module): Promise<Blob> {
  for (const source of [new URL("https://a.example"), fetch("a"), await fetch("a"), new Blob()]) await load(source);
  const tok = await core.load("a.tok", module);
  // A buffer that might be shared would be refused here.
  return new Blob([tok.encode("text"), tok.tokenBytes(1), tok.modelInputs("text").input_ids]);
}
