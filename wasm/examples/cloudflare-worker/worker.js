import { fromBytes } from "dottok";
import gpt2 from "../gpt2.tok";

const tok = fromBytes(gpt2);

export default {
  async fetch(request) {
    return Response.json({ tokens: tok.count(await request.text()) });
  },
};
