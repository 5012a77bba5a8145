"""SentencePiece models give the ids and the text of the sentencepiece library."""

import random
import sys

import pytest
from sentencepiece import SentencePieceProcessor
from sentencepiece.sentencepiece_model_pb2 import ModelProto

from dottok import Tokenizer, TokError, convert
from support import texts, zoo
from support.small_sources import sentencepiece_model, write_files

Piece = ModelProto.SentencePiece
PLAIN = {"add_special_tokens": False, "split_special_tokens": True}
USER_DEFINED = ("<sep>", "Ａｂ", "▁▁", "the", "\n", "ﬁ", "rights▁and")
SPELLED = ["<s>", "</s>", "<unk>", "<0x41>", "<ctl>", *USER_DEFINED, "rights and", "ﬁ\u0301", "Ａｂ\u0307"]
EDGES = ["\x01", " \x01 ", "\x01 a", "▁", " ▁ ", "▁ a ▁", "a ▁ ▁ b", "\u3000\u3000a", "\xa8", "a \xa8", "☃☃ ☃"]
IDENTITY = {"normalization_rule_name": "identity"}
OPTIONS = {
    "defaults": {},
    "llama": IDENTITY | {"byte_fallback": True, "remove_extra_whitespaces": False, "split_digits": True},
    "symbols": {"user_defined_symbols": USER_DEFINED, "control_symbols": ("<ctl>", "☃"), "byte_fallback": True},
    "plain-symbols": IDENTITY | {"user_defined_symbols": USER_DEFINED, "remove_extra_whitespaces": False},
    "spaces-kept": {"remove_extra_whitespaces": False, "allow_whitespace_only_pieces": True},
    "no-prefix": IDENTITY | {"add_dummy_prefix": False, "remove_extra_whitespaces": False, "unk_surface": "<?>"},
    "no-prefix-squeezed": IDENTITY | {"add_dummy_prefix": False, "split_by_whitespace": False},
    "suffix": {"treat_whitespace_as_suffix": True},
    "other-ids": IDENTITY | {"unk_id": 7, "bos_id": -1, "pad_id": 0, "character_coverage": 0.98},
}


def edited(data, edit):
    proto = ModelProto.FromString(data)
    edit(proto)
    return proto.SerializeToString()


def assert_exact(tokenizer, processor, samples=()):
    rng = random.Random(1)
    ids = range(processor.vocab_size())
    vocabulary = [processor.id_to_piece(id).replace("▁", " ") for id in rng.choices(ids, k=2000)] + SPELLED * 30
    assert tokenizer.vocab_size == processor.vocab_size()
    for text in [
        *samples,
        *EDGES,
        *texts.hard_texts(),
        *texts.udhr_texts(600),
        *texts.random_texts(rng, 400, vocabulary),
    ]:
        expected = processor.encode(text)
        assert tokenizer.encode(text, **PLAIN) == expected, repr(text)
        assert tokenizer.decode(expected) == processor.decode(expected), repr(text)
    visible = [id for id in ids if not processor.is_control(id)]
    awkward = [id for id in visible if processor.is_unknown(id) or not processor.id_to_piece(id).strip("▁")]
    for _ in range(400):
        sample = [rng.choice(rng.choice((visible, visible[:300], awkward))) for _ in range(rng.randint(1, 6))]
        assert tokenizer.decode(sample) == processor.decode(sample), sample


def assert_converts_exactly(tmp_path, data, samples=()):
    tokenizer = Tokenizer.from_bytes(convert(write_files(tmp_path, {"model": data})))
    assert_exact(tokenizer, SentencePieceProcessor(model_proto=data), samples)
    return tokenizer


@pytest.mark.parametrize("name", ["mistral-v1-spm", "mistral-v3-spm", "t5-spm"])
@pytest.mark.slow
def test_zoo(name, backend):
    processor = SentencePieceProcessor(model_file=str(zoo.source_path(name)))
    assert_exact(zoo.tokenizer(name, backend), processor, ["a [REFERENCE_DOC_1][REFERENCE_DOC_12] [INST]", " " * 99])


def test_unigram_sums_round_as_the_library_does_in_a_long_text():
    """Far into a text, 32-bit sums no longer tell close paths apart, until the library rescales them."""
    processor = SentencePieceProcessor(model_file=str(zoo.source_path("t5-spm")))
    rng = random.Random(2)
    words = ["".join(rng.choices("aegilnost", k=rng.randint(2, 12))) for _ in range(40_000)]
    expected = processor.encode(" ".join(words))
    assert expected != [id for ids in processor.encode(words) for id in ids]
    assert zoo.tokenizer("t5-spm").encode(" ".join(words), **PLAIN) == expected


@pytest.mark.parametrize("model_type", ["unigram", "bpe"])
@pytest.mark.parametrize("options", OPTIONS)
def test_trained(tmp_path, model_type, options):
    assert_converts_exactly(tmp_path, sentencepiece_model(model_type=model_type, **OPTIONS[options]))


def test_char_model(tmp_path):
    assert_converts_exactly(tmp_path, sentencepiece_model(model_type="char", **OPTIONS["plain-symbols"]))


@pytest.mark.parametrize("squeeze", [False, True])
@pytest.mark.parametrize("escape", [False, True])
@pytest.mark.parametrize("suffix", [False, True])
def test_whitespace_options(tmp_path, squeeze, escape, suffix):
    def edit(proto):
        proto.normalizer_spec.remove_extra_whitespaces = squeeze
        proto.normalizer_spec.escape_whitespaces = escape
        proto.trainer_spec.treat_whitespace_as_suffix = suffix
        proto.pieces.add(piece=" ", score=-5)
        proto.pieces.add(piece="▁▁a", score=-5)

    assert_converts_exactly(tmp_path, edited(sentencepiece_model(model_type="unigram", **OPTIONS["llama"]), edit))


def test_bpe_with_tied_scores(tmp_path):
    def edit(proto):
        rng = random.Random(3)
        for piece in proto.pieces:
            piece.score = rng.choice([0.0, -0.0, 1.0, -1.0])

    assert_converts_exactly(tmp_path, edited(sentencepiece_model(model_type="bpe", **OPTIONS["llama"]), edit))


def mark_unused(proto):
    for piece in proto.pieces[300::3]:
        piece.type = Piece.UNUSED


def test_unigram_with_unused_pieces(tmp_path):
    assert_converts_exactly(
        tmp_path, edited(sentencepiece_model(model_type="unigram", **OPTIONS["llama"]), mark_unused)
    )


def test_bpe_with_unused_pieces_out_of_reach(tmp_path):
    def edit(proto):
        proto.pieces.add(piece="<unused7>", type=Piece.UNUSED)
        proto.pieces.add(piece="☃", type=Piece.UNUSED)

    data = edited(sentencepiece_model(model_type="bpe", **OPTIONS["llama"]), edit)
    assert_converts_exactly(tmp_path, data, ["a<unused7>☃"])


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (mark_unused, "unused piece that BPE can merge|which has no piece"),
        (lambda proto: proto.pieces.add(piece="☃a"), "merging from '☃'"),
        (lambda proto: proto.pieces.add(piece="a"), "duplicates"),
        (lambda proto: proto.pieces.add(piece="x☃", score=float("nan")), "finite"),
        (lambda proto: proto.pieces.add(piece="<0xZZ>", type=Piece.BYTE), "<0x00> to <0xFF>"),
        (lambda proto: setattr(proto.trainer_spec, "model_type", 3), "WORD"),
        (lambda proto: setattr(proto.denormalizer_spec, "precompiled_charsmap", b"x"), "denormalizer_spec"),
        (lambda proto: setattr(proto.normalizer_spec, "precompiled_charsmap", b"\xff\0\0\0"), "cut short"),
        (lambda proto: proto.ClearField("trainer_spec"), "cut short"),
    ],
)
def test_refusals(tmp_path, edit, message):
    data = edited(sentencepiece_model(model_type="bpe", **OPTIONS["llama"]), edit)
    with pytest.raises(TokError, match=message):
        convert(write_files(tmp_path, {"model": data}))


def test_control_pieces_are_special_tokens():
    tokenizer = zoo.tokenizer("mistral-v3-spm")
    processor = SentencePieceProcessor(model_file=str(zoo.source_path("mistral-v3-spm")))
    ids = tokenizer.encode("<s>[INST]Hi")
    assert ids == [*processor.piece_to_id(["<s>", "[INST]"]), *processor.encode("Hi")]
    assert tokenizer.decode(ids, skip_special_tokens=True) == processor.decode(ids)
    assert (tokenizer.bos_token_id, tokenizer.eos_token_id) == (processor.bos_id(), processor.eos_id())


@pytest.mark.slow
def test_t5_folder_has_its_sentinels_and_eos():
    tokenizer = Tokenizer.from_bytes(convert(zoo.source_path("t5-spm").parent))
    text = "The <extra_id_0> walks in <extra_id_99> park"
    assert tokenizer.encode(text) == zoo.reference("t5").encode(text).ids


def test_too_many_sentinels_are_refused(tmp_path):
    data = sentencepiece_model(model_type="bpe", **OPTIONS["llama"])
    write_files(tmp_path, {"spiece.model": data, "tokenizer_config.json": {"extra_ids": 10**9}})
    with pytest.raises(TokError, match="over the limit"):
        convert(tmp_path)


def test_llama_folder_has_its_bos_and_added_tokens(tmp_path):
    data = sentencepiece_model(model_type="bpe", **OPTIONS["llama"])
    processor = SentencePieceProcessor(model_proto=data)
    size = processor.vocab_size()
    config = {
        "tokenizer_class": "LlamaTokenizer",
        "add_bos_token": True,
        "added_tokens_decoder": {size: {"content": "<x>", "special": True}},
    }
    write_files(tmp_path, {"tokenizer.model": data, "tokenizer_config.json": config})
    assert Tokenizer.from_bytes(convert(tmp_path)).encode("all<x>") == [*processor.encode("all", add_bos=True), size]


@pytest.mark.parametrize(
    "config",
    [
        {"auto_map": {"AutoTokenizer": ["own.Own", None]}},
        {"tokenizer_class": "XLMRobertaTokenizer"},
        {"added_tokens_decoder": {"0": {"content": "<s>"}}},
    ],
)
def test_a_model_that_renumbers_is_refused_but_its_file_converts(tmp_path, config):
    data = sentencepiece_model(model_type="bpe", **OPTIONS["llama"])
    path = write_files(tmp_path, {"sentencepiece.bpe.model": data, "tokenizer_config.json": config})
    with pytest.raises(TokError, match="name this one file"):
        convert(tmp_path)
    tokenizer = Tokenizer.from_bytes(convert(path))
    assert tokenizer.encode("all human") == SentencePieceProcessor(model_proto=data).encode("all human")


def test_the_missing_extra_is_named(tmp_path, monkeypatch):
    path = write_files(tmp_path, {"model": sentencepiece_model(model_type="bpe", **OPTIONS["llama"])})
    monkeypatch.setitem(sys.modules, "sentencepiece", None)
    with pytest.raises(TokError, match=r"dottok\[sentencepiece\]"):
        convert(path)
