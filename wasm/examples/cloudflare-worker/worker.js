import { fromBytes } from "dottok";
import gpt2 from "../gpt2.tok";

// At the top level, so that opening counts as the Worker's start-up, and no request pays for it.
const tok = fromBytes(gpt2);

export default {
  async fetch(request) {
    // The text is a stranger's: a special token that it spells counts as the plain text that it is.
    return Response.json({ tokens: tok.count(await request.text(), { splitSpecialTokens: true }) });
  },
};
