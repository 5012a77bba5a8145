"""Runs real models of `transformers` with their own tokenizer and with `as_transformers()`, and compares the results.

It needs torch, which the tests don't, and fetches 700 MB of weights:  python tests/check_adapters.py
"""

import sys

import transformers

import dottok

NER_MODEL, CHAT_MODEL = "dslim/bert-base-NER", "HuggingFaceTB/SmolLM2-135M-Instruct"
SENTENCES = [
    "Wolfgang Schäuble flew from Zürich to São Paulo with Lufthansa's A380.",
    "O'Brien of the U.N. met 𝔐r. Nakamura (中村) in Saint-Étienne, France 🙂.",
]
CHAT = [{"role": "user", "content": "Greet me in French and in Chinese, with an emoji."}]


class Collector(transformers.TextStreamer):
    def __init__(self, tokenizer):
        super().__init__(tokenizer, skip_prompt=True, skip_special_tokens=True)
        self.pieces = []

    def on_finalized_text(self, text, stream_end=False):
        self.pieces.append(text)


def entities(model, tokenizer):
    ner = transformers.pipeline("token-classification", model=model, tokenizer=tokenizer)
    for strategy in ("none", "simple", "first", "average", "max"):
        yield f"entities, {strategy}", ner(SENTENCES, aggregation_strategy=strategy)
    yield "entities, in a padded batch", ner(SENTENCES, aggregation_strategy="simple", batch_size=2)
    yield (
        "entities, of given words",
        ner([SENTENCES[0].split()], aggregation_strategy="first", is_split_into_words=True),
    )
    tokenizer.model_max_length = 16
    yield "entities, in windows", ner(" ".join(SENTENCES), aggregation_strategy="first", stride=4)


def generations(model, tokenizer):
    options = {"max_new_tokens": 24, "do_sample": False}
    inputs = tokenizer.apply_chat_template(CHAT, add_generation_prompt=True, return_tensors="pt").to(model.device)
    streamer = Collector(tokenizer)
    output = model.generate(**inputs, streamer=streamer, **options)
    yield "generate, with a streamer", (streamer.pieces, tokenizer.batch_decode(output))
    output = model.generate(**inputs, stop_strings=["!", ","], tokenizer=tokenizer, **options)
    yield "generate, with stop strings", tokenizer.decode(output[0])
    generator = transformers.pipeline("text-generation", model=model, tokenizer=tokenizer)
    yield "text-generation pipeline, a chat", generator(CHAT, **options)
    yield "text-generation pipeline, a batch", generator(["One, two,", "The capital of Peru"], batch_size=2, **options)


def main():
    transformers.logging.set_verbosity_error()
    differing = 0
    for name, loader, run in [
        (NER_MODEL, transformers.AutoModelForTokenClassification, entities),
        (CHAT_MODEL, transformers.AutoModelForCausalLM, generations),
    ]:
        model = loader.from_pretrained(name, dtype="float32")
        theirs = run(model, transformers.AutoTokenizer.from_pretrained(name))
        ours = run(model, dottok.Tokenizer.from_pretrained(name).as_transformers())
        for (label, expected), (_, found) in zip(theirs, ours, strict=True):
            print(f"{'same' if found == expected else 'DIFFERENT':10}{label}: {str(found)[:100]}", flush=True)
            if found != expected:
                differing += 1
                print(f"  theirs: {expected}\n  ours:   {found}")
    return int(differing > 0)


if __name__ == "__main__":
    sys.exit(main())
