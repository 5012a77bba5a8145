"""Reads vocab.txt, and vocab.json with merges.txt, as the tokenizer.json that transformers would make of them."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from dottok.converter import regex
from dottok.converter.readers.auto_tokenizer.classes import class_of, own_code
from dottok.converter.readers.auto_tokenizer.differences import FOLLOW
from dottok.converter.readers.json_templates import read_post_processor
from dottok.converter.readers.json_values import Node
from dottok.converter.readers.known_vocabularies import family_of
from dottok.converter.readers.model_folder import ModelFolder
from dottok.converter.readers.token_templates import add_bos_and_eos, token_ids
from dottok.converter.readers.tokenizer_json import read_tokenizer_json
from dottok.converter.sources.folder import MERGES
from dottok.converter.spec import AddedToken, Spec
from dottok.converter.spec.names import check_token_sizes
from dottok.errors import TokError, brief

#: For each class of transformers that we can stand in for, the other classes and model types that behave like it.
_WORDPIECE_FAMILIES = {
    "Bert": "bert convbert distilbert dpr dprcontextencoder dprquestionencoder electra ernie layoutlm lxmert mobilebert"
    " squeezebert",
    "MPNet": "mpnet",
}
_BPE_FAMILIES = {
    "GPT2": "gpt2 codegen gptj gptneo opt phi",
    "Roberta": "roberta bart led longformer mvp",
    "Qwen2": "qwen2 qwen2moe qwen3 qwen3moe",
    "CLIP": "clip cliptextmodel",
}
#: By the name that the user gives, or that of a known vocabulary.
_CHOICES: dict[str | None, str] = {family.lower(): family for family in _BPE_FAMILIES}
_CHOICES |= {"gpt-2": "GPT2", "roberta-bpe": "Roberta", "qwen": "Qwen2"}
_END_OF_TEXT = "<|endoftext|>"
_FAIRSEQ_ROLES = {"bos": "<s>", "eos": "</s>", "unk": "<unk>", "sep": "</s>", "pad": "<pad>", "cls": "<s>"}
_DEFAULT_ROLES = {
    "Bert": {"unk": "[UNK]", "sep": "[SEP]", "pad": "[PAD]", "cls": "[CLS]", "mask": "[MASK]"},
    "MPNet": _FAIRSEQ_ROLES | {"unk": "[UNK]", "mask": "<mask>"},
    "GPT2": dict.fromkeys(("bos", "eos", "unk"), _END_OF_TEXT),
    "Roberta": _FAIRSEQ_ROLES | {"mask": "<mask>"},
    "Qwen2": dict.fromkeys(("eos", "unk", "pad"), _END_OF_TEXT),
    "CLIP": {"bos": "<|startoftext|>"} | dict.fromkeys(("eos", "unk", "pad"), _END_OF_TEXT),
}
_CLIP_REGEX = r"<\|startoftext\|>|<\|endoftext\|>|'s|'t|'re|'ve|'m|'ll|'d|\p{L}+|\p{N}|[^\s\p{L}\p{N}]+"
_WORD_END = "</w>"
#: Uncased vocabularies have no more than a few words with capitals.
_CAPITALS_SHARE_MAX = 0.01


def is_vocab_txt(text: str, folder: ModelFolder) -> bool:
    return _unknown_name(folder) in vocab_lines(text)


def vocab_lines(text: str) -> list[str]:
    """Only a line feed ends a line: some tokens are other line separators."""
    return [line.rstrip(" \t") for line in text.rstrip("\n").split("\n")]


def read_vocab_txt(text: str, folder: ModelFolder) -> Spec:
    family = wordpiece_family(text, folder)
    config = folder.config
    if not config["do_basic_tokenize"].flag(True) or config["never_split"].value:
        config.fail(
            "never_split and do_basic_tokenize=false are not supported, and transformers 5 ignores them;"
            " convert with --follow transformers"
        )
    names = vocab_lines(text)
    ids = {name: id for id, name in enumerate(names)}
    normalizer = {
        "type": "BertNormalizer",
        "clean_text": True,
        "handle_chinese_chars": config["tokenize_chinese_chars"].flag(True),
        "strip_accents": config["strip_accents"].flag() if config["strip_accents"] else None,
        "lowercase": _lowercases(names, folder),
    }
    model = {"vocab": ids, "unk_token": _unknown_name(folder), "continuing_subword_prefix": "##"}
    document = {
        "model": {"type": "WordPiece", "max_input_chars_per_word": 100, **model},
        "normalizer": normalizer,
        "pre_tokenizer": {"type": "BertPreTokenizer"},
        "decoder": {"type": "WordPiece", "prefix": "##", "cleanup": True},
    }
    spec = read_tokenizer_json(document)
    spec.source = "vocab.txt"
    # Of a repeated line the last is encoded, but each has its embedding row.
    spec.model.tokens = {id: name for id, name in enumerate(names) if name}
    _add_tokens_and_template(spec, family, folder)
    return spec


def read_vocab_json(ids: dict[str, int], folder: ModelFolder, pattern: str | None) -> Spec:
    merges = folder.text(MERGES)
    if merges is None:
        # A class that has no merges at all, such as Wav2Vec2's, is refused by its name.
        _stated_family(_BPE_FAMILIES, folder)
        raise TokError("a vocab.json needs its merges.txt beside it; add that, or give the model's tokenizer.json")
    family = bpe_family(ids, folder, pattern)
    prefix_space = family != "CLIP" and folder.config["add_prefix_space"].flag(False)
    byte_level = {"type": "ByteLevel", "add_prefix_space": prefix_space, "trim_offsets": True, "use_regex": True}
    model = {"type": "BPE", "vocab": ids, "merges": merge_lines(merges)}
    document: dict[str, Any] = {"model": model, "pre_tokenizer": byte_level, "decoder": byte_level}
    if family == "Qwen2":
        document["normalizer"] = {"type": "NFC"}
        document["pre_tokenizer"] = _split_then(regex.NAMED_PATTERNS["qwen"], byte_level | {"use_regex": False})
    elif family == "CLIP":
        model |= {"end_of_word_suffix": _WORD_END, "unk_token": _END_OF_TEXT}
        one_space = {"type": "Replace", "pattern": {"Regex": r"\s+"}, "content": " "}
        document["normalizer"] = {
            "type": "Sequence",
            "normalizers": [{"type": "NFC"}, one_space, {"type": "Lowercase"}],
        }
        document["pre_tokenizer"] = _split_then(_CLIP_REGEX, byte_level)
        word_ends = {"type": "Replace", "pattern": {"String": _WORD_END}, "content": " "}
        last_space = {"type": "Strip", "content": " ", "start": 0, "stop": 1}
        document["decoder"] = {"type": "Sequence", "decoders": [byte_level, word_ends, last_space]}
    spec = read_tokenizer_json(document)
    spec.source = "vocab.json"
    _check_merges_are_whole(spec, ids, family)
    _add_tokens_and_template(spec, family, folder)
    return spec


def merge_lines(text: str) -> list[str]:
    return [line.strip(" \t") for line in text.split("\n") if line.strip(" \t")]


def wordpiece_family(text: str, folder: ModelFolder) -> str:
    return _stated_family(_WORDPIECE_FAMILIES, folder) or ("MPNet" if text.startswith("<s>\n<pad>\n</s>\n") else "Bert")


def bpe_family(ids: dict[str, int], folder: ModelFolder, pattern: str | None) -> str:
    if pattern is not None:
        if pattern.lower() not in _CHOICES:
            raise TokError(f"for a vocab.json, --pattern is one of gpt2, roberta, qwen2 and clip, not {brief(pattern)}")
        return _CHOICES[pattern.lower()]
    if stated := _stated_family(_BPE_FAMILIES, folder):
        return stated
    if f"!{_WORD_END}" in ids and "<|startoftext|>" in ids:
        return "CLIP"
    if "Ġ" not in ids:
        raise TokError("this vocab.json is not byte-level BPE, and does not say what it is; give a tokenizer.json")
    if (known := family_of({id: name for name, id in ids.items()})) in _CHOICES:
        return _CHOICES[known]
    raise TokError(
        "no tokenizer_config.json names a tokenizer_class, and this vocab.json does not tell how it splits text; give a"
        " tokenizer.json, or choose with --pattern (pattern=): gpt2, roberta, qwen2 or clip"
    )


def _stated_family(families: dict[str, str], folder: ModelFolder) -> str | None:
    if not folder.family:
        return None
    for family, aliases in families.items():
        if folder.family in aliases.split():
            return family
    cls = class_of(folder)
    cure = (
        "they are Python code, for which dottok has no reader"
        if own_code(folder) or (cls and cls.in_python)
        else FOLLOW
    )
    raise TokError(
        f"the {folder.family} tokenizer's rules are not in its vocabulary files (known: {', '.join(families)}); {cure}"
    )


def _unknown_name(folder: ModelFolder) -> str:
    token = folder.roles.get("unk_token")
    return token.name if token else "[UNK]"


def _lowercases(names: list[str], folder: ModelFolder) -> bool:
    if folder.config["do_lower_case"]:
        return folder.config["do_lower_case"].flag()
    capitalized = [name for name in names if name.removeprefix("##").isalpha() and name != name.lower()]
    if len(capitalized) > _CAPITALS_SHARE_MAX * len(names):
        raise TokError(
            f"the vocabulary has capitals, as in {brief(capitalized[-1])}, but nothing says whether to lowercase text;"
            ' put a tokenizer_config.json with {"do_lower_case": false} beside it'
        )
    return True


def _split_then(pattern: str, byte_level: dict[str, Any]) -> dict[str, Any]:
    split = {"type": "Split", "pattern": {"Regex": pattern}, "behavior": "Removed", "invert": True}
    return {"type": "Sequence", "pretokenizers": [split, byte_level]}


def _check_merges_are_whole(spec: Spec, ids: dict[str, int], family: str) -> None:
    """A merges.txt that is cut short still reads. It leaves tokens that are two others joined, and have no merge."""
    check_token_sizes(name.encode("latin-1", "replace") for name in ids)
    made = {result for _, _, result in spec.model.merges}  # type: ignore[attr-defined]
    suffix = _WORD_END if family == "CLIP" else ""
    unmade = [name for name, id in ids.items() if id not in made and len(name.removesuffix(suffix)) > 1]
    joinable = [name for name in unmade if any(name[:cut] in ids and name[cut:] in ids for cut in range(1, len(name)))]
    if len(joinable) > max(len(ids) // 100, 1):
        raise TokError(
            f"{MERGES} makes none of {len(joinable):,} tokens such as {brief(joinable[-1])}, so it is cut short"
            " (truncated) or another model's; download it again"
        )


def _add_tokens_and_template(spec: Spec, family: str, folder: ModelFolder) -> None:
    folder.add_listed_tokens(spec)
    ids = token_ids(spec)
    defaults = {
        f"{role}_token": AddedToken(0, name, special=True)
        for role, name in _DEFAULT_ROLES[family].items()
        if name in ids
    }
    roles = {role: token for role, token in (defaults | folder.roles).items() if token is not None}
    spec.special_tokens = {role: token.name for role, token in roles.items()}
    added = {token.name: token for token in spec.added_tokens}
    next_id = max(ids.values()) + 1
    for token in [*roles.values(), *folder.special_tokens()]:
        if token.name not in ids:
            ids[token.name], next_id = next_id, next_id + 1
        lstrip = token.lstrip or token.name == "<mask>"
        if lstrip and not token.lstrip and token.name not in added and family == "Roberta" and folder.family:
            folder.notes.append(f"mask_token: as published, <mask> takes in the space before it; {FOLLOW}")
        added.setdefault(token.name, replace(token, id=ids[token.name], lstrip=lstrip)).special = True
    spec.added_tokens = list(added.values())

    start, end = ("bos_token", "eos_token") if family == "CLIP" else ("cls_token", "sep_token")
    if family in ("GPT2", "Qwen2"):
        add_bos_and_eos(spec, folder, bos=False, eos=False)
    elif start in roles and end in roles:
        first, last = ([roles[role].name, ids[roles[role].name]] for role in (start, end))
        processor: dict[str, Any] = {"type": "BertProcessing", "cls": first, "sep": last}
        if family != "Bert":
            processor["type"] = "RobertaProcessing"
            processor["trim_offsets"] = family != "CLIP" and folder.config["trim_offsets"].flag(True)
            processor["add_prefix_space"] = folder.config["add_prefix_space"].flag(False)
        read_post_processor(Node(processor), spec)
        # transformers spells BERT's as a template, which numbers the types of overflow windows in this way.
        spec.plain_overflow_types = family == "Bert"
