"""A folder gives AutoTokenizer's ids, or a warning; with `follow`, always those ids."""

import copy
import json
import sys

import pytest

from dottok import Tokenizer, TokError, convert
from dottok.converter.readers.auto_tokenizer.classes import facts
from dottok.format import Container, Kind
from support import command, zoo
from support.auto_tokenizer import (
    TEXTS,
    auto_tokenizer,
    check_model,
    differing,
    our_settings,
    their_settings,
    with_warnings,
)
from support.downloads import ROOT
from support.small_sources import byte_level_document, sentencepiece_model, write_files
from support.sweeps import sampled

CONFIG = "tokenizer_config.json"
CASES = {
    case["kind"]: case for case in map(json.loads, (ROOT / "tests/data/folder_cases.jsonl").read_bytes().splitlines())
}
#: What each case's warning must name. The other cases give none.
NAMED = {
    "the class rebuilds the pipeline": "LlamaTokenizer",
    "a token only in added_tokens.json": "added_tokens.json",
    "a token only in additional_special_tokens": "additional_special_tokens",
    "a pad token only in the config": "pad_token",
    **{name: name for name in ("legacy", "add_prefix_space", "do_lower_case", "split_special_tokens")},
}
HUB_MODELS = ["gpt2", "bert-cased", "t5"]


@pytest.mark.parametrize("follow", [None, "transformers"])
@pytest.mark.parametrize("kind", CASES)
def test_folder_cases(tmp_path, kind, follow):
    case = CASES[kind]
    write_files(tmp_path, case["files"])
    tokenizer, warning = with_warnings(tmp_path, follow=follow)
    if follow or kind not in NAMED:
        assert (tokenizer.encode_batch(case["texts"]), warning) == (case["ids"], "")
    else:
        assert NAMED[kind] in warning and "--follow transformers" in warning
        assert (
            " | ".join(json.loads(bytes(Container.from_bytes(tokenizer.to_bytes())[Kind.METADATA]))["warnings"])
            == warning
        )
    expected = case["roles"], "token_type_ids" in case["input_names"], case["model_max_length"]
    assert our_settings(tokenizer)[:3] == expected


@pytest.mark.parametrize("name", sampled(HUB_MODELS, "bert-cased"))
def test_hub_models(name):
    zoo.source_path(name)  # Skips without a network.
    check_model(zoo.ENTRIES[name]["hub"], zoo.ENTRIES[name]["revision"])


def small_document(kind):
    """A tokenizer.json with this type of model, and the usual special tokens."""
    from sentencepiece import SentencePieceProcessor

    if kind == "WordPiece":
        document = copy.deepcopy(CASES["agrees with itself"]["files"]["tokenizer.json"])
        document["model"]["vocab"]["<unk>"] = len(document["model"]["vocab"])
        return document
    document = byte_level_document() | {"added_tokens": [], "post_processor": None}
    document["model"]["vocab"]["<unk>"] = len(document["model"]["vocab"])
    if kind == "Unigram":
        pieces = SentencePieceProcessor(model_proto=sentencepiece_model(model_type="unigram"))
        vocab = [[pieces.id_to_piece(id), round(pieces.get_score(id) * 4) / 4] for id in range(len(pieces))]
        document["model"] = {
            "type": "Unigram",
            "unk_id": 0,
            "vocab": [["[UNK]", 0.0], *vocab[1:], vocab[0], ["[CLS]", 0.0], ["[SEP]", 0.0]],
        }
    return document


def rebuilding_classes():
    for name, cls in facts()["classes"].items():
        # The classes for documents and entities take more than a text.
        if cls.get("variants") and not name.startswith(("Layout", "Markup", "Udop", "Luke", "MLuke", "DPRReader")):
            yield name, facts()["parts"][str(next(iter(cls["variants"].values()))[3])]["type"]


@pytest.mark.parametrize(("name", "kind"), list(rebuilding_classes()))
@pytest.mark.slow
def test_every_class_that_rebuilds(tmp_path, name, kind):
    """A folder that the class has saved agrees with itself. After any switch, it warns or still agrees."""
    write_files(tmp_path, {"tokenizer.json": small_document(kind), CONFIG: {"tokenizer_class": f"{name}Tokenizer"}})
    assert with_warnings(tmp_path)[1] or not differing(with_warnings(tmp_path)[0], auto_tokenizer(tmp_path), TEXTS)
    auto_tokenizer(tmp_path).save_pretrained(tmp_path)
    saved = json.loads((tmp_path / CONFIG).read_bytes())
    switches = [key for key in facts()["classes"][name]["switches"] if key != "charsmap"]
    for change in [{}, *({key: not saved.get(key, facts()["classes"][name]["defaults"][key])} for key in switches)]:
        write_files(tmp_path, {CONFIG: saved | change})
        reference = auto_tokenizer(tmp_path)
        plain, warning = with_warnings(tmp_path)
        assert our_settings(plain) == their_settings(reference)
        if differing(plain, reference, TEXTS):
            assert all(key in warning for key in change) and warning
            assert differing(with_warnings(tmp_path, follow="transformers")[0], reference, TEXTS) == []
        elif not change and name != "CodeLlama":
            assert warning == ""


@pytest.mark.parametrize(
    ("name", "kind", "tokens", "change"),
    [
        ("Nllb", "BPE", ["eng_Latn", "fra_Latn"], {"src_lang": "fra_Latn"}),
        ("MBart", "Unigram", ["en_XX", "de_DE"], {"src_lang": "de_DE"}),
        ("Whisper", "BPE", ["<|startoftranscript|>", "<|en|>", "<|zh|>", "<|notimestamps|>"], {"language": "Chinese"}),
        ("Whisper", "BPE", ["<|startoftranscript|>", "<|translate|>", "<|notimestamps|>"], {"task": "translate"}),
    ],
)
def test_settings_that_choose_the_tokens_around_a_text(tmp_path, name, kind, tokens, change):
    config = {"tokenizer_class": f"{name}Tokenizer", "extra_special_tokens": tokens}
    write_files(tmp_path, {"tokenizer.json": small_document(kind), CONFIG: config})
    auto_tokenizer(tmp_path).save_pretrained(tmp_path)
    assert with_warnings(tmp_path)[1] == ""
    write_files(tmp_path, {CONFIG: json.loads((tmp_path / CONFIG).read_bytes()) | change})
    assert next(iter(change)) in with_warnings(tmp_path)[1]
    assert differing(with_warnings(tmp_path, follow="transformers")[0], auto_tokenizer(tmp_path), TEXTS) == []
    auto_tokenizer(tmp_path).save_pretrained(tmp_path)
    assert with_warnings(tmp_path)[1] == ""


@pytest.mark.parametrize(
    ("stated", "model_type"),
    [
        *[(None, kind) for kind in ("gpt2", "qwen2", "llama", "mistral", "gpt_neox", "bart", "unheard_of")],
        *[(name, None) for name in ("GPT2TokenizerFast", "BartTokenizer", "LEDTokenizer", "BloomTokenizerFast", "Own")],
        *[("LlamaTokenizerFast", kind) for kind in ("llama", "qwen2", "mistral", "phi3")],
        *[("GPT2Tokenizer", kind) for kind in ("qwen2", "llama", "roberta", "granite", "unheard_of")],
        ("PreTrainedTokenizerFast", "qwen2"),
        ("PreTrainedTokenizerFast", "gpt2"),
    ],
)
def test_the_class_is_chosen_as_auto_tokenizer_does(tmp_path, stated, model_type):
    files = {"tokenizer.json": byte_level_document(), CONFIG: {"tokenizer_class": stated} if stated else {}}
    write_files(tmp_path, files | ({"config.json": {"model_type": model_type}} if model_type else {}))
    reference, (plain, warning) = auto_tokenizer(tmp_path), with_warnings(tmp_path)
    assert our_settings(plain) == their_settings(reference)
    assert warning or not differing(plain, reference, TEXTS)


def test_seamless_saves_the_target_languages_template_and_encodes_with_the_sources(tmp_path):
    config = {"tokenizer_class": "SeamlessM4TTokenizer", "extra_special_tokens": ["__eng__", "__fra__"]}
    write_files(tmp_path, {"tokenizer.json": small_document("BPE"), CONFIG: config})
    auto_tokenizer(tmp_path).save_pretrained(tmp_path)
    plain, warning = with_warnings(tmp_path)
    assert differing(plain, auto_tokenizer(tmp_path), ["a"]) and "src_lang" in warning
    assert differing(with_warnings(tmp_path, follow="transformers")[0], auto_tokenizer(tmp_path), TEXTS) == []


def test_flags_that_only_the_config_has(tmp_path):
    listed = {"0": {"content": "<|endoftext|>", "special": True, "lstrip": True, "normalized": False}}
    config = {"tokenizer_class": "PreTrainedTokenizerFast", "added_tokens_decoder": listed}
    write_files(tmp_path, {"tokenizer.json": byte_level_document(), CONFIG: config})
    plain, warning = with_warnings(tmp_path)
    assert differing(plain, auto_tokenizer(tmp_path), ["a <|endoftext|>"]) and "lstrip" in warning


def test_mistrals_regex(tmp_path):
    document = byte_level_document()
    document["model"]["vocab"] |= {f"x{id}": id for id in range(600, 100_100)}
    model = {"model_type": "mistral", "transformers_version": "4.43.0"}
    write_files(tmp_path, {"tokenizer.json": document, "config.json": model})
    assert "fix_mistral_regex" in with_warnings(tmp_path)[1]
    write_files(tmp_path, {CONFIG: {"fix_mistral_regex": True}})
    followed, warning = with_warnings(tmp_path, follow="transformers")
    assert (differing(followed, auto_tokenizer(tmp_path), ["It's 'The' 123"]), warning) == ([], "")


def test_clip_decodes_with_spaces(tmp_path):
    vocab = {name: id for id, name in enumerate(["<|startoftext|>", "<|endoftext|>", "a", "b", "a</w>", "b</w>"])}
    write_files(
        tmp_path / "old",
        {"vocab.json": vocab, "merges.txt": "#version: 0.2\n", CONFIG: {"tokenizer_class": "CLIPTokenizer"}},
    )
    reference = auto_tokenizer(tmp_path / "old")
    reference.save_pretrained(tmp_path)
    for follow in (None, "transformers"):
        ids = reference.encode("ab ba")
        assert Tokenizer.from_bytes(convert(tmp_path, follow=follow)).decode(ids) == reference.decode(ids)


def test_a_models_own_code_is_never_run(tmp_path):
    config = {"tokenizer_class": "OwnTokenizer", "auto_map": {"AutoTokenizer": ["own.OwnTokenizer", None]}}
    code = f"open({str(tmp_path / 'ran')!r}, 'w')"
    write_files(tmp_path, {"tokenizer.json": byte_level_document(), CONFIG: config, "own.py": code})
    assert "own.OwnTokenizer" in with_warnings(tmp_path)[1]
    with pytest.raises(TokError, match="own code"):
        convert(tmp_path, follow="transformers")
    assert not (tmp_path / "ran").exists()


def test_what_cannot_be_followed(tmp_path, monkeypatch):
    path = write_files(tmp_path, CASES["legacy"]["files"])
    with pytest.raises(TokError, match="folder or Hub id"):
        convert(path, follow="transformers")
    with pytest.raises(TokError, match="give 'transformers'"):
        convert(tmp_path, follow="tokenizers")
    monkeypatch.setitem(sys.modules, "transformers", None)
    with pytest.raises(TokError, match=r"dottok\[transformers\]"):
        convert(tmp_path, follow="transformers")


def test_the_command_line_follows_a_subfolder_and_verifies_it(tmp_path):
    write_files(tmp_path / "model/tokenizer", CASES["do_lower_case"]["files"])
    source = [tmp_path / "model", "--subfolder", "tokenizer"]
    command.output("convert", *source, "--follow", "transformers", "-o", tmp_path / "x.tok")
    assert "AutoTokenizer" in command.output(
        "verify", tmp_path / "x.tok", "--against", *source, "--follow", "transformers"
    )
    assert "differ" in command.error("verify", tmp_path / "x.tok", "--against", *source)


def test_stop_ids_come_from_both_configs(tmp_path):
    files = {
        "generation_config.json": {"eos_token_id": [5, 7, 10**6]},
        "config.json": {"eos_token_id": 3, "text_config": {"eos_token_id": [9, None]}},
    }
    write_files(tmp_path, {"tokenizer.json": byte_level_document()} | files)
    assert list(Container.from_bytes(convert(tmp_path))[Kind.STOP_IDS]) == [0, 3, 5, 7, 9]
