"""A folder gives the ids of its tokenizer.json with what its publisher set; with `follow`, those of AutoTokenizer."""

import copy
import json
import sys
from itertools import product
from string import ascii_lowercase, ascii_uppercase

import pytest

from dottok import Tokenizer, TokError, convert
from dottok.converter.readers.auto_tokenizer.classes import facts
from dottok.format import Container, Kind
from support import command, zoo
from support.auto_tokenizer import (
    TEXTS,
    auto_tokenizer,
    bare_file,
    check_model,
    differing,
    our_settings,
    their_settings,
    with_notes,
)
from support.downloads import ROOT
from support.small_sources import byte_level_document, sentencepiece_model, write_files
from support.sweeps import sampled

CONFIG = "tokenizer_config.json"
CASES = {
    case["kind"]: case for case in map(json.loads, (ROOT / "tests/data/folder_cases.jsonl").read_bytes().splitlines())
}
#: Where transformers 4.57 gives the file's ids, with what the note must name. On the other cases, 4 and 5 agree.
ONLY_IN_5 = {"the class rebuilds the pipeline": "LlamaTokenizer", "legacy": "legacy"}
HUB_MODELS = ["gpt2", "bert-cased", "t5"]


@pytest.mark.parametrize("follow", [None, "transformers"])
@pytest.mark.parametrize("kind", CASES)
def test_folder_cases(tmp_path, kind, follow):
    case = CASES[kind]
    write_files(tmp_path, case["files"])
    tokenizer, note = with_notes(tmp_path, follow=follow)
    file = bare_file(tmp_path / "tokenizer.json")
    if follow or kind not in ONLY_IN_5:
        assert (tokenizer.encode_batch(case["texts"]), note) == (case["ids"], "")
    else:
        assert differing(tokenizer, file, case["texts"]) == []
        assert ONLY_IN_5[kind] in note and "--follow transformers" in note
    assert differing(with_notes(tmp_path / "tokenizer.json")[0], file, case["texts"]) == []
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
    """The class's steps don't replace the file's. In a folder that it has saved, each switch acts as in the class."""
    write_files(tmp_path, {"tokenizer.json": small_document(kind), CONFIG: {"tokenizer_class": f"{name}Tokenizer"}})
    (plain, note), reference = with_notes(tmp_path), auto_tokenizer(tmp_path)
    file, texts = bare_file(tmp_path / "tokenizer.json"), [text for text in TEXTS[:-1] if "<" not in text]
    if "src_lang" not in facts()["classes"][name].get("defaults", {}):
        assert differing(plain, file, texts) == []
    assert note or not differing(plain, reference, TEXTS)
    reference.save_pretrained(tmp_path)
    if name == "RemBert":  # It has no template at first, if the file had none.
        auto_tokenizer(tmp_path).save_pretrained(tmp_path)
    saved = json.loads((tmp_path / CONFIG).read_bytes())
    switches = [key for key in facts()["classes"][name]["switches"] if key != "charsmap"]
    for change in [{}, *({key: not saved.get(key, facts()["classes"][name]["defaults"][key])} for key in switches)]:
        write_files(tmp_path, {CONFIG: saved | change})
        reference = auto_tokenizer(tmp_path)
        plain, note = with_notes(tmp_path)
        assert our_settings(plain) == their_settings(reference)
        expected = bare_file(tmp_path / "tokenizer.json") if "legacy" in change else reference
        assert differing(plain, expected, TEXTS) == [], change
        assert not note or name == "CodeLlama" or "legacy" in change


@pytest.mark.parametrize(
    ("name", "config", "text", "same_as"),
    [
        ("bert-uncased", {"do_lower_case": False}, "Hello", "[UNK]"),
        ("bert-cased", {"do_lower_case": True}, "Élan", "elan"),
        ("bert-cased", {"do_lower_case": False, "strip_accents": True}, "Élan", "Elan"),
        ("bert-cased", {"tokenizer_class": "PreTrainedTokenizerFast", "do_lower_case": True}, "Élan", "Élan"),
        ("gpt2", {"tokenizer_class": "GPT2Tokenizer", "add_prefix_space": True}, "a b1", " a b1"),
        ("smollm2", {"tokenizer_class": "GPT2Tokenizer", "add_prefix_space": True}, "a b1", "a b1"),
    ],
)
def test_a_switch_in_a_published_file(tmp_path, name, config, text, same_as):
    """Each is what transformers 4.57 gives."""
    config = {"tokenizer_class": "BertTokenizer"} | config
    write_files(tmp_path, {"tokenizer.json": zoo.source_path(name).read_bytes(), CONFIG: config})
    assert with_notes(tmp_path)[0].encode(text) == zoo.reference(name).encode(same_as).ids


def test_llamas_older_file_without_a_prefix_space(tmp_path):
    write_files(
        tmp_path, CASES["legacy"]["files"] | {CONFIG: {"tokenizer_class": "LlamaTokenizer", "add_prefix_space": False}}
    )
    assert differing(with_notes(tmp_path)[0], auto_tokenizer(tmp_path), ["hi o", " hi", "hi</s>hi"]) == []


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
    before = with_notes(tmp_path)[0].encode("")
    write_files(tmp_path, {CONFIG: json.loads((tmp_path / CONFIG).read_bytes()) | change})
    plain, note = with_notes(tmp_path)
    assert (differing(plain, auto_tokenizer(tmp_path), TEXTS), note) == ([], "")
    assert plain.encode("") != before
    assert "ok" in command.output("verify", convert_to(tmp_path), "--against", tmp_path)


def convert_to(folder):
    convert(folder, folder / "x.tok")
    return folder / "x.tok"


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
    reference, (plain, note) = auto_tokenizer(tmp_path), with_notes(tmp_path)
    assert our_settings(plain) == their_settings(reference)
    assert differing(plain, bare_file(tmp_path / "tokenizer.json"), TEXTS[:4]) == []
    assert note or not differing(plain, reference, TEXTS)


def test_seamless_saves_the_target_languages_template_and_encodes_with_the_sources(tmp_path):
    config = {"tokenizer_class": "SeamlessM4TTokenizer", "extra_special_tokens": ["__eng__", "__fra__"]}
    write_files(tmp_path, {"tokenizer.json": small_document("BPE"), CONFIG: config})
    auto_tokenizer(tmp_path).save_pretrained(tmp_path)
    for follow in (None, "transformers"):
        assert differing(with_notes(tmp_path, follow=follow)[0], auto_tokenizer(tmp_path), TEXTS) == []


def test_flags_that_only_the_config_has(tmp_path):
    listed = {"0": {"content": "<|endoftext|>", "special": True, "lstrip": True, "normalized": False}}
    config = {"tokenizer_class": "PreTrainedTokenizerFast", "added_tokens_decoder": listed}
    write_files(tmp_path, {"tokenizer.json": byte_level_document(), CONFIG: config})
    plain = with_notes(tmp_path)[0]
    assert differing(plain, auto_tokenizer(tmp_path), ["a <|endoftext|>"]) == []
    assert differing(plain, bare_file(tmp_path / "tokenizer.json"), ["a <|endoftext|>"])


@pytest.mark.parametrize(("more_merges", "is_replaced"), [(0, True), (200, False)])
def test_mistrals_regex(tmp_path, more_merges, is_replaced):
    """Tokens such as `aB` show a vocabulary that was trained with another regex than tekken's."""
    document = byte_level_document()
    model, text = document["model"], ["It's 'The' 123, aB"]
    merges = [["'", "s"], *([*pair] for pair in [*product(ascii_lowercase, ascii_uppercase)][:more_merges])]
    model["merges"] += [merge for merge in merges if merge not in model["merges"]]
    names = [*model["vocab"], *map("".join, merges), *(f"x{id}" for id in range(100_000))]
    model["vocab"] = {name: id for id, name in enumerate(dict.fromkeys(names))}
    config = {"model_type": "mistral", "transformers_version": "4.43.0"}
    write_files(tmp_path, {"tokenizer.json": document, "config.json": config})
    plain, fixed = with_notes(tmp_path)[0], auto_tokenizer(tmp_path, fix_mistral_regex=True)
    differs = [bool(differing(plain, other, text)) for other in (bare_file(tmp_path / "tokenizer.json"), fixed)]
    assert differs == [is_replaced, not is_replaced]


def test_a_class_whose_rules_the_file_lacks_is_refused(tmp_path):
    path = write_files(
        tmp_path, {"tokenizer.json": small_document("WordPiece"), CONFIG: {"tokenizer_class": "BertJapaneseTokenizer"}}
    )
    with pytest.raises(TokError, match="name it alone"):
        convert(tmp_path)
    assert differing(with_notes(path)[0], bare_file(path), TEXTS) == []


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
    assert "own.OwnTokenizer" in with_notes(tmp_path)[1]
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
    write_files(tmp_path / "model/tokenizer", CASES["legacy"]["files"])
    source = [tmp_path / "model", "--subfolder", "tokenizer"]
    command.output("convert", *source, "--follow", "transformers", "-o", tmp_path / "x.tok")
    assert "AutoTokenizer" in command.output(
        "verify", tmp_path / "x.tok", "--against", *source, "--follow", "transformers"
    )
    assert "differ" in command.error("verify", tmp_path / "x.tok", "--against", *source)
    command.output("convert", *source, "-o", tmp_path / "x.tok")
    for arguments in (["info"], ["verify", "--against", *source]):
        assert "note: LlamaTokenizer" in command.output(arguments[0], tmp_path / "x.tok", *arguments[1:])


def test_stop_ids_come_from_both_configs(tmp_path):
    files = {
        "generation_config.json": {"eos_token_id": [5, 7, 10**6]},
        "config.json": {"eos_token_id": 3, "text_config": {"eos_token_id": [9, None]}},
    }
    write_files(tmp_path, {"tokenizer.json": byte_level_document()} | files)
    assert list(Container.from_bytes(convert(tmp_path))[Kind.STOP_IDS]) == [0, 3, 5, 7, 9]
