"""Writes what the converter knows of transformers' tokenizer classes, by loading each from small folders.

python scripts/generate_transformers_data.py
"""

import base64
import inspect
import itertools
import json
import re
import tempfile
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path
from typing import Any

import sentencepiece
import transformers
from sentencepiece import sentencepiece_model_pb2
from transformers.models.auto import tokenization_auto

from dottok.converter.readers.json_templates import read_post_processor
from dottok.converter.readers.json_values import Node
from dottok.converter.spec import Spec, WordLevel

OUTPUT = Path(__file__).parents[1] / "py/dottok/converter/readers/auto_tokenizer/classes.json"
ROLES = ("bos_token", "eos_token", "unk_token", "sep_token", "pad_token", "cls_token", "mask_token")
#: The settings that are true, false or null, and that some class builds its pipeline from.
SWITCHES = (
    *("add_prefix_space", "clean_text", "do_lower_case", "keep_accents", "legacy", "legacy_behaviour"),
    *("remove_space", "split_by_punct", "strip_accents", "tokenize_chinese_chars"),
)
#: In the output, `{NAME}` stands for a setting's value, and this one for the file's own SentencePiece map.
CHARSMAP = "charsmap"
LANGUAGES = ("src_lang", "tgt_lang")
#: Tokens that some class looks up by name, whatever its settings say.
FIXED_NAMES = (
    "</s>",
    "<s>",
    "<unk>",
    "<pad>",
    "[UNK]",
    "[CLS]",
    "[SEP]",
    "<cls>",
    "<eos>",
    "en_XX",
    "__eng__",
    "__fra__",
    ".",
    "a",
)
FILE_TEMPLATE = {"type": "BertProcessing", "cls": ["first", 0], "sep": ["last", 0]}


def tokenizer_classes() -> Iterator[Any]:
    for path in sorted(Path(transformers.__file__).parent.glob("models/*/tokenization_*.py")):
        try:
            module = import_module(f"transformers.models.{path.parent.name}.{path.stem}")
        except (ImportError, NameError):  # Its own libraries are not installed.
            continue
        for name, found in vars(module).items():
            is_own = inspect.isclass(found) and found.__module__ == module.__name__ and name == found.__name__
            if is_own and name.endswith("Tokenizer") and issubclass(found, transformers.PreTrainedTokenizerBase):
                yield found


def defaults_of(cls: Any) -> dict[str, Any]:
    signatures = (inspect.signature(base.__init__) for base in reversed(cls.__mro__))
    parameters = (parameter for signature in signatures for parameter in signature.parameters.values())
    return {one.name: one.default for one in parameters if one.default is not inspect.Parameter.empty}


def small_charsmap() -> str:
    rules = sentencepiece.SentencePieceNormalizer(norm_map=[("²", "2")]).serialized_normalizer_spec()
    blob = sentencepiece_model_pb2.NormalizerSpec.FromString(rules).precompiled_charsmap  # type: ignore[attr-defined]
    return base64.b64encode(blob).decode()


def load(cls: Any, config: dict[str, Any], charsmap: str | None = None, template: Any = FILE_TEMPLATE) -> Any:
    # Some classes take the first ids for granted. In a template, `#N` is then the id N.
    names = [*(f"#{id}" for id in range(5)), *(f"{{{role}}}" for role in ROLES), *FIXED_NAMES]
    ids = {name: id for id, name in enumerate(names)}
    kind = getattr(cls.model, "__name__", "Unigram")
    models: dict[str, dict[str, Any]] = {
        "BPE": {"vocab": ids, "merges": []},
        "Unigram": {"vocab": [[name, 0.0] for name in names], "unk_id": 0},
    }
    model = models.get(
        kind, {"vocab": ids, "unk_token": "a", "continuing_subword_prefix": "##", "max_input_chars_per_word": 9}
    )
    document = {
        "version": "1.0",
        "added_tokens": [],
        "normalizer": charsmap and {"type": "Precompiled", "precompiled_charsmap": charsmap},
        "post_processor": template,
        "model": {"type": kind, **model},
    }
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "tokenizer.json").write_text(json.dumps(document))
        Path(folder, "tokenizer_config.json").write_text(json.dumps(config | {"tags_dict": {}}))
        return cls.from_pretrained(folder)


def pipeline(cls: Any, switches: dict[str, Any], charsmap: str) -> dict[str, Any]:
    # ESM-C takes no other names than its own.
    config = {role: f"{{{role}}}" for role in ROLES if cls.__name__ != "EsmcTokenizer"} | switches
    own_charsmap = charsmap if config.pop(CHARSMAP, False) else None
    try:
        loaded = load(cls, config, own_charsmap)
    except TypeError:  # The class does not load with this null.
        return {}
    if cls.__name__ == "SeamlessM4TTokenizer":
        loaded("")  # A call sets its template.
    built = json.loads(loaded.backend_tokenizer.to_str().replace(charsmap, f"{{{CHARSMAP}}}"))
    model = {key: value for key, value in built["model"].items() if key not in ("vocab", "merges", "dropout")}
    if model.get("unk_id") is not None and built["model"]["vocab"][model["unk_id"]][0] == "{unk_token}":
        model["unk_id"] = "{unk_token}"
    keeps_template = built["post_processor"] == FILE_TEMPLATE
    if keeps_template:
        built["post_processor"] = json.loads(load(cls, config, None, None).backend_tokenizer.to_str())["post_processor"]
    parts = {key: built[key] for key in ("normalizer", "pre_tokenizer", "decoder")}
    names = {id: name for name, id in load_ids(built).items()}
    for key in LANGUAGES:
        if language := getattr(loaded, key, None):
            marks = "__" if language.startswith("__") else ""
            names[loaded.convert_tokens_to_ids(language)] = f"{marks}{{{key}}}{marks}"
    return parts | {"model": model, "templates": templates(built["post_processor"], names), "keeps": keeps_template}


def load_ids(built: dict[str, Any]) -> dict[str, int]:
    vocab = built["model"]["vocab"]
    ids = vocab if isinstance(vocab, dict) else {name: id for id, (name, _) in enumerate(vocab)}
    return ids | {token["content"]: token["id"] for token in built["added_tokens"]}


def templates(processor: dict[str, Any] | None, names: dict[int, str]) -> list[str] | None:
    """For one text and for a pair: each item and its type id. An item is `A`, `B` or the name of a token."""
    spec = Spec(source="", model=WordLevel(tokens={}))
    read_post_processor(Node(processor), spec)
    both = (spec.single_template, spec.pair_template)
    return [" ".join(f"{names[item] if isinstance(item, int) else item}:{kind}" for item, kind in one) for one in both]


def describe(cls: Any, charsmap: str, parts: list[Any]) -> dict[str, Any]:
    defaults = defaults_of(cls)
    facts: dict[str, Any] = {
        "roles": {role: str(defaults[role]) for role in ROLES if defaults.get(role)},
        "input_names": cls.model_input_names,
        "padding_side": cls.padding_side,
        "defaults": {key: defaults[key] for key in ("model_max_length",) if defaults.get(key)},
        "in_python": not issubclass(cls, transformers.TokenizersBackend),
    }
    if facts["in_python"] or "__init__" not in vars(cls):
        return facts
    try:
        plain = load(cls, {})
        usual = pipeline(cls, {}, charsmap)
    except Exception as error:
        print(f"{cls.__name__} does not load from a tokenizer.json alone: {error}")
        return facts | {"in_python": True}
    facts["roles"] = dict(plain.special_tokens_map)
    facts["input_names"] = plain.model_input_names
    facts["extra_tokens"] = " ".join(map(str, plain.extra_special_tokens))
    facts["defaults"] |= {key: getattr(plain, key) for key in LANGUAGES if getattr(plain, key, None)}
    choices = {key: (True, False, None) for key in SWITCHES if key in defaults} | {CHARSMAP: (True, False)}
    facts["defaults"] |= {key: defaults[key] for key in choices if key != CHARSMAP}
    variants = {
        values: pipeline(cls, dict(zip(choices, values, strict=True)), charsmap) or usual
        for values in itertools.product(*choices.values())
    }
    # Leave out the settings that change nothing.
    kept = [
        place
        for place in range(len(choices))
        if any(found != variants[(*values[:place], True, *values[place + 1 :])] for values, found in variants.items())
    ]
    facts["switches"] = [list(choices)[place] for place in kept]
    facts["variants"] = {}
    for values, found in variants.items():
        parts += [part for part in found.values() if part not in parts]
        key = "".join({True: "t", False: "f", None: "n"}[values[place]] for place in kept)
        facts["variants"][key] = [parts.index(part) for part in found.values()]
    return facts


def main() -> None:
    transformers.logging.set_verbosity_error()  # type: ignore[no-untyped-call]
    parts: list[Any] = []
    charsmap = small_charsmap()
    classes = {cls.__name__.removesuffix("Tokenizer"): describe(cls, charsmap, parts) for cls in tokenizer_classes()}
    # Old names, such as BartTokenizer, are other names for these classes.
    listings = Path(transformers.__file__).parent.glob("models/*/__init__.py")
    names = {name for path in listings for name in re.findall(r"\b(\w+Tokenizer)\b", path.read_text(encoding="utf-8"))}
    names |= {*import_module("transformers.convert_slow_tokenizer").SLOW_TO_FAST_CONVERTERS, *dir(transformers)}
    names = {name for name in names if name.endswith("Tokenizer") and name != "AutoTokenizer"}
    aliases = {
        name.removesuffix("Tokenizer"): found.__name__.removesuffix("Tokenizer")
        for name in sorted(names)
        if name.removesuffix("Tokenizer") not in classes
        and (found := tokenization_auto.tokenizer_class_from_name(name))
    }
    aliases = {name: target for name, target in aliases.items() if target in classes}
    whisper = import_module("transformers.models.whisper.tokenization_whisper")
    m2m = import_module("transformers.models.m2m_100.tokenization_m2m_100")
    by_type = dict(tokenization_auto.TOKENIZER_MAPPING_NAMES)
    document = {
        "version": {"transformers": transformers.__version__},
        "classes": classes,
        "aliases": aliases,
        "model_types": {
            kind: name.removesuffix("Fast").removesuffix("Tokenizer") for kind, name in by_type.items() if name
        },
        "lists": {
            "overruled_types": sorted(tokenization_auto.MODELS_WITH_INCORRECT_HUB_TOKENIZER_CLASS),
            "plain_hub_ids": tokenization_auto.MODEL_IDS_TO_TOKENIZERS_BACKEND,
            **m2m.FAIRSEQ_LANGUAGE_CODES,
        },
        "whisper_languages": whisper.TO_LANGUAGE_CODE,
        "parts": dict(enumerate(parts)),
    }
    groups = (
        f'"{group}": {{\n'
        + ",\n".join(f'"{key}": {json.dumps(one, ensure_ascii=False)}' for key, one in members.items())
        for group, members in document.items()
    )
    OUTPUT.write_text("{\n" + "\n},\n".join(groups) + "\n}\n}\n", encoding="utf-8")


if __name__ == "__main__":
    main()
