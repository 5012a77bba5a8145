// Runs the conformance suite through one form of the package, in any host, as tests/sdks/conformance_file.py describes.

const LISTED_MAX = 1000;

const tagsOf = ({ Json, Run, Trusted }) => ({
  $repeat: ([text, count]) => text.repeat(count),
  $trusted: (text) => new Trusted(text),
  $run: (pair) => new Run(...pair),
  $json: (text) => new Json(text),
  $time: ([year, month, ...rest]) => new Date(year, month - 1, ...rest),
  $logits: (count) => new Float32Array(count),
  $mask: (count) => new Int32Array(count),
});

/** What other hosts have under these names. */
const otherNamesOf = ({ applyChatTemplate }) => ({
  renderChatTemplate: (tok, messages, options) => applyChatTemplate(tok, messages, { ...options, tokenize: false }),
  applyChatTemplateWithMask: (tok, messages, options) =>
    applyChatTemplate(tok, messages, { ...options, returnAssistantTokensMask: true }),
  modelInputs(tok, ...given) {
    const inputs = tok.modelInputs(...given);
    return { ...inputs, shape: inputs.dims };
  },
});

const mapValues = (object, change) =>
  Object.fromEntries(Object.entries(object).map(([key, value]) => [key, change(value)]));

function written(value) {
  if (typeof value == "bigint") return Number(value);
  if (typeof value != "object" || !value) return value ?? null;
  if (value.length === undefined) return mapValues(value, written);
  const items = Array.from(value, written);
  if (items.length <= LISTED_MAX || typeof items[0] != "number") return items;
  const MODULUS = 1_000_000_007;
  return { $checksum: items.reduce((total, item) => (31 * total + item + MODULUS) % MODULUS, 0) };
}

function allowedIds(buffer) {
  const isMask = buffer instanceof Int32Array;
  const ids = [];
  for (let id = 0; id < buffer.length * (isMask ? 32 : 1); id++) {
    if (isMask ? (buffer[id >> 5] >> (id % 32)) & 1 : buffer[id] == 0) ids.push(id);
  }
  return ids;
}

/** `open` gives a promise of the tokenizer of a name, and `api` has the package's exports. Gives a line for each case. */
export async function conform(file, open, api) {
  const tags = tagsOf(api);
  // What is a method in other hosts may be a function of `dottok/chat` or `dottok/constraints` here.
  const functions = { ...api, ...otherNamesOf(api) };

  function read(value) {
    if (typeof value != "object" || !value) return value;
    if (Array.isArray(value)) return value.map(read);
    const [key] = Object.keys(value);
    return key in tags ? tags[key](value[key]) : mapValues(value, read);
  }

  function take(target, step) {
    if (step.get) return step.get in target ? target[step.get] : functions[step.get](target);
    const given = Object.values(step.arguments).map(read);
    if (Object.keys(step.options).length) {
      const takes = step.call == "decodeStream" ? 1 : 0;
      given[Math.max(given.length, takes)] = read(step.options);
    }
    const found = step.call in functions ? functions[step.call](target, ...given) : target[step.call](...given);
    return ArrayBuffer.isView(given[0]) ? allowedIds(given[0]) : found;
  }

  function results(target, step) {
    let found;
    try {
      found = take(target, step);
    } catch (error) {
      if (error instanceof api.TokError) return [{ $error: null }];
      throw error;
    }
    return step.then ? [null, ...step.then.flatMap((following) => results(found, following))] : [written(found)];
  }

  const tokenizers = {};
  const lines = [];
  for (const line of file.trim().split("\n")) {
    const step = JSON.parse(line);
    if (!tokenizers[step.model]) tokenizers[step.model] = await open(step.model);
    lines.push(JSON.stringify(results(tokenizers[step.model], step)));
  }
  // In ASCII, which every host's `print` keeps as it is.
  return lines.join("\n").replace(/[^\0-~]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`);
}
