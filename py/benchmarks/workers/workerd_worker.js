// Answers a POST with the ids of its text. A GET only tells that the server is up.

import { fromBytes } from "dottok";
import module from "./dottok.wasm";
import file from "./model.tok";

export default {
  async fetch(request) {
    if (request.method === "GET") return new Response();
    const ids = fromBytes(new Uint8Array(file), module).encode(await request.text(), { addSpecialTokens: false });
    return Response.json([...ids]);
  },
};
