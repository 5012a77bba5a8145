// Runs the conformance suite through one form of the package, in any host.

import { checksum, parseCases, parseJson, spelled } from "./cases.js";

const callsOf = ({ Run, Trusted, applyChatTemplate }) => ({
  properties: (tok, _, wanted) => ({
    ...Object.fromEntries(Object.keys(wanted).map((key) => [key, tok[key]])),
    hasChatTemplate: "chat_templates" in tok.metadata(),
  }),
  encode(tok, { text, ...options }) {
    const ids = tok.encode(text, options);
    return { ids, checksum: checksum(ids) };
  },
  encodeBatch(tok, { texts, ...options }) {
    const ids = tok.encodeBatch(texts, options);
    return { ids, lengths: ids.map((row) => row.length) };
  },
  encodeWithOffsets: (tok, { text, ...options }) => tok.encodeWithOffsets(text, options),
  count: (tok, { text, ...options }) => ({ count: tok.count(text, options) }),
  truncate: (tok, { text, maxTokens, ...options }) => ({ text: tok.truncate(text, maxTokens, options) }),
  chunks: (tok, { text, maxTokens, ...options }) => ({ spans: tok.chunks(text, maxTokens, options) }),
  modelInputs(tok, { texts, textPairs, wordCounts, ...options }) {
    if (textPairs) options.textPair = textPairs;
    if (wordCounts) options.isSplitIntoWords = true;
    return tok.modelInputs(wordCounts?.map((count) => texts.splice(0, count)) ?? texts, options);
  },
  encodeParts: (tok, { kinds, texts, ids, counts }) =>
    tok.encodeParts(
      kinds.map((kind, at) =>
        kind == "run" ? new Run(ids[at], counts[at]) : kind == "trusted" ? new Trusted(texts[at]) : texts[at],
      ),
    ),
  expandMedia: (tok, { ids, counts, ...options }) => ({ ids: tok.expandMedia(ids, counts, options) }),
  decode: (tok, { ids, ...options }) => ({ text: tok.decode(ids, options) }),
  decodeStream(tok, { ids, promptIds, ...options }) {
    const stream = tok.decodeStream(promptIds, options);
    const text = ids.map((id) => stream.step(id)).join("") + stream.flush();
    return { text, stopped: stream.stopped };
  },
  tokenToId: (tok, { token }) => ({ id: tok.tokenToId(token) }),
  idToToken: (tok, { id }) => ({ token: tok.idToToken(id) }),
  tokenBytes: (tok, { id }) => ({ bytes: tok.tokenBytes(id) }),
  allTokenBytes(tok) {
    const { bytes, starts } = tok.allTokenBytes();
    return { count: starts.length - 1, size: bytes.length, checksum: checksum(bytes) };
  },
  applyChatTemplate(tok, { messages = [], roles = [], contents, trusted = [], ...options }, wanted) {
    const conversation = [
      ...messages.map((message) => parseJson(message)),
      ...roles.map((role, at) => ({ role, content: trusted.includes(at) ? new Trusted(contents[at]) : contents[at] })),
    ];
    const { tools, variables, now } = options;
    if (tools) options.tools = tools.map((tool) => parseJson(tool));
    if (variables) options.variables = parseJson(variables);
    if (now) options.now = new Date(now[0], now[1] - 1, ...now.slice(2));
    if ("mask" in wanted) return applyChatTemplate(tok, conversation, { ...options, returnAssistantTokensMask: true });
    const ids = applyChatTemplate(tok, conversation, options);
    return { ids, text: applyChatTemplate(tok, conversation, { ...options, tokenize: false }) };
  },
});

/** `open` gives a promise of the tokenizer of a name, and `api` has the package's exports. Gives a report in JSON. */
export async function conform(file, open, api) {
  const calls = callsOf(api);
  const tokenizers = {};
  const failures = [];
  let passed = 0;
  for (const { number, model, call, given, wanted } of parseCases(file)) {
    if (!tokenizers[model]) tokenizers[model] = await open(model);
    const { repeat, ...options } = given;
    if (repeat !== undefined) options.text = options.text.repeat(repeat);
    let fault;
    try {
      const found = calls[call](tokenizers[model], options, wanted);
      const key = Object.keys(wanted).find((key) => spelled(found[key]) !== wanted[key]);
      if (key) fault = `${key} is ${spelled(found[key]).slice(0, 200)}, not ${wanted[key].slice(0, 200)}`;
    } catch (error) {
      // JS errors have no kinds, so any TokError stands for the wanted one.
      if (!("error" in wanted && error instanceof api.TokError)) fault = `${error}`;
    }
    if (fault) failures.push(`line ${number}, ${model}, ${call}: ${fault}`);
    else passed++;
  }
  return JSON.stringify({ passed, failures });
}
