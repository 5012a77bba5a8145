// dottok/transformers beside the tokenizers of transformers.js. tests/web/test_transformers_js.py runs this.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { load, TokError } from "dottok";
import { matcher } from "dottok/constraints";
import { asTransformers, logitsProcessor } from "dottok/transformers";

const readJson = (/** @type {string} */ path) => JSON.parse(readFileSync(path, "utf8"));
const { library, runtime, models, texts } = readJson("transformers-inputs.json");
Object.assign(globalThis, { [Symbol.for("onnxruntime")]: await import(runtime) });
const theirLibrary = await import(library);
const { Tensor, TextStreamer } = theirLibrary;
theirLibrary.env.logLevel = theirLibrary.LogLevel.ERROR;

/** Tensors as arrays, and a failure as a word. @param {() => any} call */
function outcome(call) {
  try {
    const entries = Object.entries(call());
    return Object.fromEntries(entries.map(([name, it]) => [name, it instanceof Tensor ? [it.type, it.tolist()] : it]));
  } catch {
    return "fails";
  }
}

/** Every way to choose one value of each option. @param {Record<string, unknown[]>} choices */
function combinations(choices) {
  return Object.entries(choices).reduce(
    (all, [name, values]) => all.flatMap((options) => values.map((value) => ({ ...options, [name]: value }))),
    [{}],
  );
}

/** Stands in for a network: its logits depend on every id. @param {string[]} outputs @param {number} [classCount] */
function model(outputs, classCount) {
  const run = async (/** @type {any} */ { input_ids: ids }) => {
    const width = classCount ?? 1;
    const numbers = (/** @type {number} */ seed) =>
      Float32Array.from({ length: ids.size * width }, (_, at) =>
        Math.sin(Number(ids.data[(at / width) | 0]) * seed + at),
      );
    const dims = classCount ? [...ids.dims, classCount] : ids.dims;
    return Object.fromEntries(outputs.map((name, index) => [name, new Tensor("float32", numbers(index + 1), dims)]));
  };
  return Object.assign(run, { config: { id2label: ["O", "B-PER", "I-PER"] } });
}

for (const { name, tok, folder, className } of models) {
  const config = readJson(`${folder}/tokenizer_config.json`);
  const theirs = new theirLibrary[className](readJson(`${folder}/tokenizer.json`), config);
  const ours = /** @type {any} */ (asTransformers(await load(tok), { Tensor }));

  test(`${name}: settings and names`, () => {
    // transformers.js knows only the roles that the config spells out, and dottok those of the model's class too.
    const roles = ["bos", "eos", "unk", "sep", "pad", "mask"].filter((role) => theirs[`${role}_token`] !== null);
    const keys = ["model_max_length", "padding_side", "return_token_type_ids", "chat_template"];
    for (const key of [...keys, ...roles.flatMap((role) => [`${role}_token`, `${role}_token_id`])])
      assert.deepEqual(ours[key], theirs[key], key);
    assert.deepEqual(new Set(ours.all_special_ids), new Set(theirs.all_special_ids));
    assert.deepEqual(new Set(ours.all_special_tokens), new Set(theirs.all_special_tokens));
    const vocabulary = ours.get_vocab();
    assert.equal(vocabulary.size, theirs.get_vocab().size);
    for (const [token, id] of theirs.get_vocab()) assert.equal(vocabulary.get(token), id);
    assert.deepEqual(ours.convert_tokens_to_ids(["a", "no token"]), theirs.convert_tokens_to_ids(["a", "no token"]));
    theirs.pad_token_id ??= ours.pad_token_id;
    theirs.sep_token_id ??= ours.sep_token_id;
  });

  test(`${name}: model inputs`, () => {
    const choices = {
      padding: [undefined, true, "max_length"],
      truncation: [undefined, true, false],
      max_length: [undefined, 6, 40],
      add_special_tokens: [undefined, false],
      return_tensor: [undefined, false],
    };
    const inputs = [[texts[1]], [texts.slice(0, 3)], [texts[1], texts[2]], [texts.slice(1, 3), texts.slice(2, 4)]];
    let successCount = 0;
    for (const [index, options] of combinations(choices).entries()) {
      if (options.padding === "max_length" && !options.max_length && theirs.model_max_length > 512) continue;
      ours.padding_side = theirs.padding_side = index % 3 ? "right" : "left";
      for (const [text, text_pair] of inputs) {
        const [found, expected] = [ours, theirs].map((side) => outcome(() => side(text, { ...options, text_pair })));
        assert.deepEqual(found, expected, JSON.stringify([text, text_pair, options]));
        successCount += Number(expected !== "fails");
      }
    }
    ours.padding_side = theirs.padding_side = "right";
    assert.ok(successCount > 250);
  });

  test(`${name}: encoding, decoding and streaming`, () => {
    for (const text of texts.slice(1)) {
      const ids = theirs.encode(text);
      assert.deepEqual(ours.encode(text), ids);
      assert.deepEqual(ours.tokenize(text), theirs.tokenize(text));
      const batch = theirs([text, texts[1]], { padding: true }).input_ids;
      const choices = { skip_special_tokens: [false, true], clean_up_tokenization_spaces: [undefined, false, true] };
      for (const options of combinations(choices)) {
        assert.equal(ours.decode(ids, options), theirs.decode(ids, options));
        assert.deepEqual(ours.batch_decode(batch, options), theirs.batch_decode(batch, options));
      }
      const [found, expected] = [ours, theirs].map((side) => {
        /** @type {string[]} */
        const pieces = [];
        const streamer = new TextStreamer(side, { callback_function: (/** @type {string} */ it) => pieces.push(it) });
        for (const id of ids) streamer.put([[BigInt(id)]]);
        streamer.end();
        return pieces;
      });
      assert.deepEqual(found, expected);
    }
  });

  if (theirs.chat_template) {
    test(`${name}: chat`, () => {
      const chat = [{ role: "user", content: texts[2] }];
      const options = { add_generation_prompt: true };
      const tools = [{ type: "function", function: { name: "now" } }];
      const cut = { return_tensor: false, truncation: true, max_length: 5 };
      for (const more of [{}, cut, { tools }, { tokenizer_kwargs: { add_special_tokens: false, ...cut } }]) {
        const [found, expected] = [ours, theirs].map((it) => outcome(() => it.apply_chat_template(chat, more)));
        assert.deepEqual(found, expected);
        assert.notEqual(found, "fails");
      }
      for (const more of [
        { tokenize: false },
        { tokenize: false, chat_template: theirs.chat_template },
        { return_dict: false, return_tensor: false },
      ]) {
        const [found, expected] = [ours, theirs].map((it) => it.apply_chat_template(chat, { ...options, ...more }));
        assert.deepEqual(found, expected);
      }
    });
  }

  if (className === "BertTokenizer") {
    test(`${name}: pipelines`, async () => {
      /** @type {[string, unknown, unknown[]][]} */
      const runs = [
        ["TokenClassificationPipeline", model(["logits"], 3), [texts.slice(1), { aggregation_strategy: "simple" }]],
        ["QuestionAnsweringPipeline", model(["start_logits", "end_logits"]), [texts[1], texts[2], { top_k: 3 }]],
        ["FeatureExtractionPipeline", model(["last_hidden_state"], 4), [texts, { pooling: "mean" }]],
      ];
      for (const [pipeline, model, given] of runs) {
        const results = [ours, theirs].map((tokenizer) => new theirLibrary[pipeline]({ model, tokenizer })(...given));
        const [found, expected] = (await Promise.all(results)).map((result) => result.tolist?.() ?? result);
        assert.deepEqual(found, expected, pipeline);
        assert.ok(expected.flat().length > 1);
      }
    });
  }
}

test("a matcher takes its place in the library's list of logits processors", async () => {
  const tok = await load(models.find((/** @type {any} */ { name }) => name == "smollm2").tok);
  const processors = new theirLibrary.LogitsProcessorList();
  processors.extend([logitsProcessor(matcher(tok, { regex: "[0-9]{3}" }))]);
  const ids = [1n];
  while (!tok.stopTokenIds.includes(Number(ids.at(-1))) || ids.length == 1) {
    const { data } = processors([ids], new Tensor("float32", new Float32Array(tok.vocabSize), [1, tok.vocabSize]));
    ids.push(BigInt(data.lastIndexOf(0)));
  }
  assert.match(tok.decode(ids.slice(1, -1)), /^\d{3}$/);
});

test("what it lacks raises by name", async () => {
  const adapter = /** @type {any} */ (asTransformers(await load(models[0].tok)));
  const naming = (/** @type {string} */ name) => (/** @type {unknown} */ error) =>
    error instanceof TokError && error.message.includes(name);
  assert.throws(() => adapter("a"), naming("{ Tensor }"));
  assert.throws(() => adapter.decode([1], { decode_with_timestamps: true }), naming("decode_with_timestamps"));
  assert.throws(() => adapter.decode([]), naming("at least one"));
  assert.throws(() => adapter.decode([10 ** 6]), TokError);
  const unigram = asTransformers(await load(models.find((/** @type {any} */ it) => it.name == "t5").tok));
  assert.throws(() => unigram.tokenize("☃"), naming("unknown token"));
  assert.ok(unigram.tokenize("a <unk> b").includes("<unk>"));
  assert.throws(() => adapter.config, naming("config"));
  assert.throws(() => adapter.get_chat_template(), naming("get_chat_template"));
  assert.throws(() => adapter(["a"], { text_pair: "b" }), naming("text_pair"));
  assert.throws(() => asTransformers(/** @type {any} */ (load(models[0].tok))), naming("await"));
});
