"""Seeded random tokenizer.json documents, made of every component, each with texts that exercise it."""

import json
import random
from collections import Counter
from functools import cache

import tokenizers

from dottok.converter.spec import GPT2_REGEX
from support import zoo

_WORDS = (
    *("a", "b", "ab", "the", "The", "AB", "s", "'s", "n't", "do not", "1", "23", "4567", "²", "é", "e\u0301", "É", "İ"),
    *(
        " ",
        " ",
        " ",
        " ",
        " ",
        "  ",
        "\n",
        "\r\n",
        "\t",
        "\xa0",
        "\u3000",
        "▁",
        "_",
        "-",
        "--",
        ".",
        ",",
        "!",
        "'",
        "#",
    ),
    *(
        "ß",
        "ﬁ",
        "Ａ",
        "я",
        "й",
        "中",
        "文",
        "の",
        "。",
        "，",
        "한",
        "\u1112\u1161",
        "😀",
        "\u0323",
        "\u200b",
        "\x01",
        "|",
    ),
)
_ADDED = ("<s>", "</s>", "<x>", "[M]", "<|a|>", "ab", "The", "b a", "\n\n", "  ", "▁▁", "café", "中文", "a.", " s", "1")
_LITERALS = (" ", " ", "▁", "a", "ab", "-", "--", "  ", "\n", "é", "中", ". ", "")
_REGEXES = (
    *(
        r"\s+",
        r" {2,}",
        r"\d",
        r"\p{N}{1,3}",
        r"\w+",
        r"[^\w\s]",
        r"[ab]+",
        r"(?i:the|'s)",
        r"\p{L}+|\d+",
        r"^\s",
        r"\s$",
    ),
    *(
        r"\s+(?!\S)|\s+",
        r"(?<=a)b",
        r"(?<=a)",
        r"(?<!\n)^",
        r"\b",
        r"a*",
        r" ?\p{L}+",
        r"\p{Han}",
        r"▁+",
        r"[.,!] ?",
        r".",
        GPT2_REGEX,
    ),
    r" ?[^(\s|[.,!?…。，、।۔،])]+",
    r"(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}{1,2}"
    r"| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+",
    r"'s|'t| ?\p{L}+|\p{N}| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+",
)
_BEHAVIORS = ("Removed", "Isolated", "MergedWithPrevious", "MergedWithNext", "Contiguous")
_BYTE_NAMES = [f"<0x{byte:02X}>" for byte in range(256)]


def node(kind, **fields):
    return {"type": kind, **fields}


def replace(pattern, content):
    return node("Replace", pattern={"String": pattern}, content=content)


@cache
def _charsmap():
    return json.loads(zoo.source_path("t5").read_bytes())["normalizer"]


class Pipeline:
    """`document` and `texts` follow from the seed alone."""

    def __init__(self, seed):
        self.rng = random.Random(seed)
        added = self.rng.sample(_ADDED, self.rng.choice((0, 1, 2, 4)))
        words = [*self.rng.sample(_WORDS, 14), " ", "a", *added]
        self.texts = ["", *("".join(self.rng.choices(words, k=self.rng.randint(1, 12))) for _ in range(15))]
        self.texts += ["".join(self.rng.choices(_WORDS, k=self.rng.randint(1, 30))) for _ in range(4)]
        self.document = {"version": "1.0", "added_tokens": [], **self._stages()}
        self.document["model"] = self._model(self._pieces())
        self._add_tokens(added)

    def _flag(self, chance=0.5):
        return self.rng.random() < chance

    def _some(self, make):
        return [make() for _ in range(self.rng.choice((0, 0, 1, 1, 1, 2, 3)))]

    def _stages(self):
        """Random steps, often around those of a byte-level or a SentencePiece tokenizer, which have fast paths."""
        normalizers, splits, decoders = self._some(self._normalizer), self._some(self._split), self._some(self._decoder)
        self.style = self.rng.choice(("bytes", "marks", "metaspace", "any", "any"))
        if self.style == "bytes":
            splits.append(self._byte_level())
            decoders = [self._byte_level(), *decoders[: self._flag(0.2)]]
        elif self.style == "marks":
            marks = [*[node("Prepend", prepend="▁")] * self._flag(), replace(" ", "▁")]
            place = self.rng.randint(0, len(normalizers))
            normalizers[place:place] = marks
            strip = node("Strip", content=" ", start=1, stop=0)
            decoders = [*decoders[: self._flag(0.2)], replace("▁", " "), node("ByteFallback"), node("Fuse"), strip]
        elif self.style == "metaspace":
            place = self.rng.randint(0, len(splits))
            splits[place:place] = [*[node("WhitespaceSplit")] * self._flag(0.3), self._metaspace()]
            decoders.insert(self.rng.randint(0, len(decoders)), self._metaspace())
        return {
            "normalizer": self._sequence("normalizers", normalizers),
            "pre_tokenizer": self._sequence("pretokenizers", splits),
            "decoder": self._sequence("decoders", decoders),
        }

    def _sequence(self, field, members):
        if len(members) < 2 and self._flag(0.8):
            return members[0] if members else None
        return node("Sequence", **{field: members})

    def _pattern(self):
        return {"String": self.rng.choice(_LITERALS)} if self._flag() else {"Regex": self.rng.choice(_REGEXES)}

    def _replace(self):
        return node("Replace", pattern=self._pattern(), content=self.rng.choice(("", " ", "▁", "a", "-b", "$1")))

    def _byte_level(self):
        return node("ByteLevel", add_prefix_space=self._flag(), trim_offsets=self._flag(), use_regex=self._flag(0.7))

    def _metaspace(self):
        scheme = self.rng.choice(("always", "always", "first", "never"))
        return node(
            "Metaspace", replacement="▁" if self._flag(0.9) else "_", prepend_scheme=scheme, split=self._flag(0.7)
        )

    def _normalizer(self):
        flags = {name: self._flag() for name in ("clean_text", "handle_chinese_chars", "lowercase")}
        return self.rng.choice(
            (
                *map(node, ("NFC", "NFD", "NFKC", "NFKD", "Lowercase", "StripAccents", "Nmt", "ByteLevel")),
                node("BertNormalizer", strip_accents=self.rng.choice((None, True, False)), **flags),
                node("Strip", strip_left=self._flag(), strip_right=self._flag()),
                node("Prepend", prepend=self.rng.choice(("▁", " ", "ab"))),
                self._replace(),
                self._replace(),
                _charsmap(),
            )
        )

    def _split(self):
        split = node("Split", pattern=self._pattern(), behavior=self.rng.choice(_BEHAVIORS), invert=self._flag(0.3))
        return self.rng.choice(
            (
                *map(node, ("Whitespace", "WhitespaceSplit", "BertPreTokenizer", "UnicodeScripts")),
                node("Punctuation", behavior=self.rng.choice(_BEHAVIORS)),
                node("Digits", individual_digits=self._flag()),
                node("CharDelimiterSplit", delimiter=self.rng.choice(" -a▁")),
                node("FixedLength", length=self.rng.randint(1, 5)),
                self._metaspace(),
                self._byte_level(),
                *[split] * 5,
            )
        )

    def _decoder(self):
        # ByteLevel, Fuse and CTC make sense in one place of a list only, so they come less often.
        rare = (self._byte_level(), node("Fuse"), node("ByteFallback"))
        ctc = node("CTC", pad_token="<s>", word_delimiter_token="|", cleanup=self._flag())
        if self._flag(0.12):
            return self.rng.choice((*rare, ctc))
        return self.rng.choice(
            (
                node("WordPiece", prefix="##", cleanup=self._flag()),
                node("BPEDecoder", suffix="</w>"),
                node(
                    "Strip", content=self.rng.choice(" a▁"), start=self.rng.randint(0, 2), stop=self.rng.randint(0, 1)
                ),
                self._metaspace(),
                self._replace(),
            )
        )

    def _pieces(self):
        """What the model will be given, so that its vocabulary can fit."""
        empty = {"model": node("WordLevel", vocab={}, unk_token="")}
        stages = tokenizers.Tokenizer.from_str(json.dumps(self.document | empty))
        pieces = []
        for text in self.texts[:-2]:
            normalized = stages.normalizer.normalize_str(text) if stages.normalizer else text
            split = stages.pre_tokenizer.pre_tokenize_str(normalized) if stages.pre_tokenizer else [(normalized, 0)]
            pieces += [piece for piece, _ in split if piece]
        return pieces or ["a"]

    def _model(self, pieces):
        makers = (self._bpe, self._bpe, self._unigram, self._wordpiece, self._wordlevel)
        return self.rng.choice(makers[: {"bytes": 2 + self._flag(0.2), "any": 5}.get(self.style, 3)])(pieces)

    def _most(self, names):
        chance = self.rng.choice((1, 1, 0.9))
        return [name for name in dict.fromkeys(names) if self._flag(chance)]

    def _substrings(self, pieces, count):
        starts = [(piece, self.rng.randrange(len(piece))) for piece in self.rng.choices(pieces, k=count)]
        return [piece[start : start + self.rng.randint(2, 5)] for piece, start in starts]

    def _numbered(self, names):
        names = list(dict.fromkeys(names))
        if self._flag(0.3):
            self.rng.shuffle(names)
        return {name: token_id for token_id, name in enumerate(names)}

    def _bpe(self, pieces):
        prefix, suffix = "##" * self._flag(0.12), "</w>" * self._flag(0.12)
        unknown = self.rng.choice((None, "<unk>", "<unk>", "<un k>"))
        words = [
            [prefix * (index > 0) + char + suffix * (index == len(piece) - 1) for index, char in enumerate(piece)]
            for piece in pieces
        ]
        alphabet = sorted(tokenizers.pre_tokenizers.ByteLevel.alphabet()) * (self.style == "bytes" and self._flag(0.7))
        fallback = self._flag(0.5 if self.style == "marks" else 0.15)
        names = [*filter(None, [unknown]), *self._most(_BYTE_NAMES * fallback), *alphabet]
        names += self._most(symbol for word in words for symbol in word)
        merges = self._train(words, names, prefix)
        if unknown and not prefix and self._flag(0.1):
            merges.append([self.rng.choice(names), unknown])
            names.append("".join(merges[-1]))
        names += self._substrings(pieces, 3)
        return node(
            "BPE",
            vocab=self._numbered(names),
            merges=merges,
            unk_token=unknown,
            continuing_subword_prefix=prefix or None,
            end_of_word_suffix=suffix or None,
            fuse_unk=self._flag(),
            byte_fallback=fallback,
            ignore_merges=self._flag(0.3),
        )

    def _train(self, words, names, prefix):
        """Merges pairs that occur. Then adds what real files have: other ways to a token, repeats and a wrong order."""
        merges = []
        for _ in range(self.rng.randint(0, 30)):
            known = set(names)
            places = [
                (word, at) for word in words for at in range(len(word) - 1) if known.issuperset(word[at : at + 2])
            ]
            if not places:
                break
            word, at = self.rng.choice(places)
            merges.append(word[at : at + 2])
            word[at : at + 2] = [word[at] + word[at + 1][len(prefix) :]]
            names.append(word[at])
        if not prefix and self._flag():
            cuts = [[name[:cut], name[cut:]] for name in names for cut in range(1, len(name))]
            merges += filter(set(names).issuperset, cuts)
        if self._flag(0.3):
            self.rng.shuffle(merges)
        return merges

    def _unigram(self, pieces):
        fallback = self._flag(0.3)
        names = [
            "<unk>",
            *self._most("".join(pieces)),
            *self._substrings(pieces, 25),
            *self._most(_BYTE_NAMES * fallback),
        ]
        scores = [-1.0, -2.0, -3.0] if self._flag() else [-self.rng.uniform(0, 12) for _ in names]
        vocabulary = [[name, self.rng.choice(scores)] for name in names]
        return node("Unigram", vocab=vocabulary, unk_id=0 if self._flag(0.95) else None, byte_fallback=fallback)

    def _wordpiece(self, pieces):
        prefix = self.rng.choice(("##", "##", "##", "", "a"))
        parts = [*dict.fromkeys("".join(pieces)), *self._substrings(pieces, 25)]
        names = ["[UNK]"] * self._flag(0.95) + self._most(start + part for part in parts for start in ("", prefix))
        return node(
            "WordPiece",
            vocab=self._numbered(["a", *names]),
            unk_token="[UNK]",
            continuing_subword_prefix=prefix,
            max_input_chars_per_word=self.rng.choice((100, 100, 4)),
        )

    def _wordlevel(self, pieces):
        return node("WordLevel", vocab=self._numbered(["[UNK]", *self._most(pieces)]), unk_token="[UNK]")

    def _add_tokens(self, names):
        for name in names:
            flags = {flag: self._flag(0.2) for flag in ("single_word", "lstrip", "rstrip")}
            token = {"id": 0, "content": name, "special": self._flag(), "normalized": self._flag(0.4), **flags}
            self.document["added_tokens"].append(token)
        loaded = tokenizers.Tokenizer.from_str(json.dumps(self.document))
        # The reference leaves it to chance which of two tokens with one normalized text wins. No text is refused.
        patterns = Counter([""])
        for token in self.document["added_tokens"]:
            token["id"] = loaded.token_to_id(token["content"])
            if token["normalized"] and loaded.normalizer:
                patterns.update([pattern := loaded.normalizer.normalize_str(token["content"])])
                token["normalized"] = patterns[pattern] == 1
        self.document["post_processor"] = self._post_processor(loaded.get_vocab_size(False) - 1)

    def _post_processor(self, id_max):
        first, separator = (["x", self.rng.randint(0, id_max)] for _ in range(2))

        def template(*sequences):
            items = [("Sequence", name) for name in sequences] + [("SpecialToken", "x")] * self.rng.randint(0, 2)
            self.rng.shuffle(items)
            return [{kind: {"id": name, "type_id": self.rng.randint(0, 2)}} for kind, name in items]

        special_tokens = {"x": {"id": "x", "ids": [first[1], separator[1]], "tokens": ["x", "x"]}}
        templates = node(
            "TemplateProcessing", single=template("A"), pair=template("A", "B"), special_tokens=special_tokens
        )
        trim = {"trim_offsets": self._flag(), "add_prefix_space": self._flag()}
        return self.rng.choice(
            (
                *[None] * 3,
                templates,
                node("BertProcessing", cls=first, sep=separator),
                node("RobertaProcessing", cls=first, sep=separator, **trim),
                self._byte_level(),
                node("Sequence", processors=[self._byte_level(), templates]),
            )
        )
