"""Folders without a tokenizer.json give the ids of their class in transformers, or are refused."""

import re

import pytest
from sentencepiece import SentencePieceProcessor

from dottok import Tokenizer, TokError, convert
from support import command, texts, zoo
from support.auto_tokenizer import auto_tokenizer, differing, our_settings, their_settings, with_notes
from support.downloads import hub_file
from support.small_sources import corpus, sentencepiece_model, write_files

CONFIG = "tokenizer_config.json"
LLAMA = {
    "model_type": "bpe",
    "byte_fallback": True,
    "normalization_rule_name": "identity",
    "remove_extra_whitespaces": False,
}
TEXTS = [
    *(text for text in texts.hard_texts() if len(text) < 300),
    *(" all", "a</s>b", "a </s> b <unk>c", "<s><pad>x", "ΟΔΟΣ ΟΔΟΣ.", "a ß b ßß ß☃ all", ("all are", "born")),
]


def check(folder, samples=TEXTS, noted=None):
    reference = auto_tokenizer(folder)
    for follow in (None, "transformers"):
        tokenizer, note = with_notes(folder, follow=follow)
        assert differing(tokenizer, reference, [*samples, *corpus()[::20]]) == []
        assert noted in note if noted else note == ""
        assert our_settings(tokenizer) == their_settings(reference)
    return tokenizer, reference


@pytest.mark.parametrize(
    ("name", "file", "options", "config"),
    [
        ("Llama", "tokenizer.model", LLAMA, {}),
        ("Llama", "tokenizer.model", LLAMA, {"legacy": True, "add_bos_token": True}),
        ("Llama", "tokenizer.model", LLAMA, {"add_prefix_space": False, "add_eos_token": True, "pad_token": "<pad>"}),
        ("Gemma", "tokenizer.model", LLAMA | {"user_defined_symbols": ("<x>", "▁▁")}, {"add_bos_token": True}),
        ("T5", "spiece.model", {"pad_id": 0, "eos_id": 1, "unk_id": 2, "bos_id": -1}, {}),
        ("DebertaV2", "spm.model", {"control_symbols": ("[CLS]", "[SEP]", "[PAD]"), "unk_piece": "[UNK]"}, {}),
        (
            "DebertaV2",
            "spm.model",
            {"control_symbols": ("[CLS]", "[SEP]")},
            {"do_lower_case": True, "split_by_punct": True},
        ),
        ("SpeechT5", "spm_char.model", {"model_type": "char", "pad_id": 3}, {}),
    ],
)
def test_sentencepiece_folders(tmp_path, name, file, options, config):
    write_files(
        tmp_path, {file: sentencepiece_model(**options), CONFIG: {"tokenizer_class": f"{name}Tokenizer"} | config}
    )
    check(tmp_path)


@pytest.mark.parametrize("name", ["Albert", "XLMRoberta"])
def test_the_advice_to_follow_works(tmp_path, name):
    file = "spiece.model" if name == "Albert" else "sentencepiece.bpe.model"
    model = sentencepiece_model(control_symbols=("[CLS]", "[SEP]"))
    write_files(tmp_path, {file: model, CONFIG: {"tokenizer_class": f"{name}Tokenizer"}})
    with pytest.raises(TokError, match="--follow transformers"):
        convert(tmp_path)
    assert differing(with_notes(tmp_path, follow="transformers")[0], auto_tokenizer(tmp_path), TEXTS) == []


def test_a_class_in_python_without_a_reader_is_not_told_to_follow(tmp_path):
    write_files(
        tmp_path, {"spiece.model": sentencepiece_model(), CONFIG: {"tokenizer_class": "BertGenerationTokenizer"}}
    )
    with pytest.raises(TokError, match="no reader") as caught:
        convert(tmp_path)
    assert "follow" not in str(caught.value)


def renumbered(model, first):
    pieces = SentencePieceProcessor(model_proto=model)
    names = [*first, *sorted(pieces.id_to_piece(id) for id in range(3, len(pieces))), "▁allare", "ß"]
    return {name: id for id, name in enumerate(names)}


def marian_files():
    model = sentencepiece_model()
    vocab = renumbered(model, ["</s>", "<unk>", "<pad>"])
    return {
        "source.spm": model,
        "target.spm": model,
        "vocab.json": vocab,
        CONFIG: {"tokenizer_class": "MarianTokenizer"},
    }


def test_marian(tmp_path):
    write_files(tmp_path, marian_files())
    tokenizer, reference = check(tmp_path)
    ids = reference.convert_tokens_to_ids(["▁allare", "▁the", "</s>"])
    assert tokenizer.decode(ids, skip_special_tokens=True) == reference.decode(ids, skip_special_tokens=True)


@pytest.mark.parametrize("model_type", ["unigram", "bpe"])
@pytest.mark.parametrize("codes", [[], [">>fr<<", ">>cmn_Hant<<"]])
def test_marians_language_codes_and_tokens_of_the_other_script(tmp_path, model_type, codes):
    model = sentencepiece_model(model_type=model_type)
    vocab = renumbered(model, ["</s>", "<unk>", "<pad>", *codes, "ძა", "ძ", "აღლი"])
    write_files(tmp_path, marian_files() | {"source.spm": model, "vocab.json": vocab})
    stretches = ["ძა", "allძაare ძ", "ძაღლი ძაძა", "ძა, აღლი ☃ძა", "a</s>ძა"]
    starts = [">>fr<< all", ">>fr<<all", ">>cmn_Hant<< ძა a", "all >>fr<< are", " >>fr<< a", "a</s>>>fr<< b", ">>fr<<"]
    tokenizer, reference = check(tmp_path, [*TEXTS, *stretches, *starts * bool(codes)])
    ids = reference.encode("allძაare ძ")
    assert tokenizer.decode(ids, skip_special_tokens=True) == "allძაare ძ"


def test_marian_with_pieces_that_its_vocabulary_lacks(tmp_path):
    files = marian_files()
    del files["vocab.json"]["▁the"]
    write_files(tmp_path, files)
    with pytest.raises(TokError, match=r"lacks 1 of the model's pieces, such as '▁the'"):
        convert(tmp_path)


def test_m2m100(tmp_path):
    model = sentencepiece_model(model_type="bpe")
    vocab = renumbered(model, ["<s>", "<pad>", "</s>", "<unk>"])
    config = {"tokenizer_class": "M2M100Tokenizer", "src_lang": "fr"}
    write_files(tmp_path, {"sentencepiece.bpe.model": model, "vocab.json": vocab, CONFIG: config})
    check(tmp_path)


@pytest.mark.slow
def test_siglip(tmp_path):
    revision = "7fd15f0689c79d79e38b1c2e2e2370a7bf2761ed"
    write_files(
        tmp_path,
        {name: hub_file("google/siglip-base-patch16-224", revision, name) for name in ("spiece.model", CONFIG)},
    )
    # The documented differences: an EOS at the end, runs that tie, and letters newer than Python's.
    known = re.compile(r"</s>\s*$|(..?)\1{4}|\ua7ce", re.DOTALL)
    check(tmp_path, [text for text in TEXTS if isinstance(text, tuple) or not known.search(text)], "another order")


def test_wav2vec2(tmp_path):
    revision = "22aad52d435eb6dbaf354bdad9b0da84ce7d6156"
    names = ("vocab.json", CONFIG, "config.json")
    write_files(tmp_path, {name: hub_file("facebook/wav2vec2-base-960h", revision, name) for name in names})
    tokenizer, reference = check(tmp_path, [*TEXTS, "IT'S  A|B"])
    ids = reference.convert_tokens_to_ids(["|", "H", "H", "<pad>", "E", "L", "<pad>", "L", "O", "|", "|", "A", "|"])
    assert tokenizer.decode(ids) == reference.decode(ids) == "HELLO A"


def test_rwkvs_vocabulary(tmp_path):
    tokens = [*(bytes([byte]) for byte in range(256)), "ab", "abc\n", "it's", "é ", b"\xe4\xb8"]
    lines = (
        f"{id} {token!r} {len(token if isinstance(token, bytes) else token.encode())}\n"
        for id, token in enumerate(tokens, 1)
    )
    path = write_files(tmp_path, {"rwkv_vocab_v20230424.txt": "".join(lines)})
    tokenizer = Tokenizer.from_bytes(convert(tmp_path, tmp_path / "x.tok"))
    assert tokenizer.encode("abcabc\nit'sé 中") == [257, ord("c") + 1, 258, 259, 260, 261, 0xAD + 1]
    assert tokenizer.eos_token_id == 0
    assert "ok" in command.output("verify", tmp_path / "x.tok", "--against", path)
    with pytest.raises(TokError, match="line 261"):
        convert(write_files(tmp_path, {path.name: path.read_bytes()[:-6]}))


@pytest.mark.slow
def test_runs_of_spaces_merge_as_in_training(tmp_path):
    model = zoo.source_path("mistral-v1-spm")
    write_files(tmp_path, {"tokenizer.model": model.read_bytes(), CONFIG: {"tokenizer_class": "LlamaTokenizer"}})
    tokenizer, reference = Tokenizer.from_bytes(convert(tmp_path)), SentencePieceProcessor(str(model))
    for text in (f"a{gap}{' ' * count}{end}" for gap in ("", "\n") for count in range(70) for end in ("", "b", "1")):
        assert tokenizer.encode(text, add_special_tokens=False) == reference.encode(text), text
