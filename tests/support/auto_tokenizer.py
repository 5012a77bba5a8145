"""Compares a model's folder with what transformers' AutoTokenizer makes of it."""

import re
import warnings

from dottok import Tokenizer, convert
from dottok.editing.describe import describe
from dottok.format import Container, Kind, Setting
from support import texts

ROLES = ("bos", "eos", "pad", "unk", "cls", "sep", "mask")
TEXTS = [
    "",
    " ",
    "All human beings",
    " Élan  VITAL, 12 ``ok''!\n",
    "a</s>b <mask> [MASK] c",
    "人は ²ﬁ ☃☃",
    ("all are", "born"),
]


def auto_tokenizer(source, **options):
    import transformers

    return transformers.AutoTokenizer.from_pretrained(str(source), **options)


def with_notes(source, **options):
    """The tokenizer, and what `dottok info` says of other libraries' ids. Converting must not warn."""
    with warnings.catch_warnings():
        warnings.filterwarnings("error", module="dottok")
        data = convert(source, **options)
    return Tokenizer.from_bytes(data), " | ".join(describe(data)["notes"])


def bare_file(path):
    """A tokenizer.json as `tokenizers` reads it, called as a tokenizer of transformers is."""
    import tokenizers

    loaded = tokenizers.Tokenizer.from_file(str(path))
    loaded.no_padding()
    loaded.no_truncation()
    return lambda *texts, verbose: {"input_ids": loaded.encode(*texts).ids}


def stored(tokenizer, name):
    settings = dict(enumerate(Container.from_bytes(tokenizer.to_bytes())[Kind.SETTINGS]))
    return settings[Setting[name]] - 1 if settings.get(Setting[name]) else None


def our_settings(tokenizer):
    roles = {role: stored(tokenizer, f"{role.upper()}_ID") for role in ROLES}
    return (
        roles,
        stored(tokenizer, "USES_TYPE_IDS") == 1,
        stored(tokenizer, "MODEL_MAX_LENGTH"),
        stored(tokenizer, "PAD_SIDE") == 1,
    )


def their_settings(reference):
    roles = {role: getattr(reference, f"{role}_token_id") for role in ROLES}
    length = reference.model_max_length if reference.model_max_length < 2**30 else None
    return roles, "token_type_ids" in reference.model_input_names, length, reference.padding_side == "left"


def differing(tokenizer, reference, texts):
    """Each item is a text, or a pair of them."""
    items = [item if isinstance(item, tuple) else (item,) for item in texts]
    return [item for item in items if tokenizer.encode(*item) != reference(*item, verbose=False)["input_ids"]]


def check_model(source, revision=None):
    """Followed, it is exact. By default a note says so exactly if some text differs. Gives that note."""
    reference = auto_tokenizer(source, revision=revision)
    samples = [*(text for text in texts.hard_texts() if len(text) < 2000), *TEXTS, *reference.all_special_tokens]
    followed, _ = with_notes(source, revision=revision, follow="transformers")
    plain, note = with_notes(source, revision=revision)
    wrong = differing(followed, reference, samples)
    assert not wrong, f"followed, it differs on {wrong[0]!a}"
    settings = [our_settings(followed), our_settings(plain), their_settings(reference)]
    assert settings[0] == settings[1] == settings[2], f"the settings differ: {settings}"
    wrong = differing(plain, reference, [*samples, *re.findall(r"texts such as '(.+?)'", note)])
    assert bool(wrong) == bool(note), f"it differs on {wrong[:1]!a}, and notes {note!r}"
    return note
