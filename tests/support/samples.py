"""What the runtime's tests share. They return to each zoo entry many times, so everything here is kept."""

import json
import random
import re
from functools import cache

from dottok import Tokenizer
from dottok.format import Container, Kind, Setting
from support import texts, zoo

reference_of = cache(zoo.reference)
opened = cache(zoo.tokenizer)


def with_pad_token(name, backend):
    """The entry, with id 0 as its pad token if it has none."""
    tok = opened(name, backend)
    if tok.pad_token_id is not None:
        return tok
    container = Container.from_bytes(tok.to_bytes())
    settings = [*container[Kind.SETTINGS], *[0] * len(Setting)][: len(Setting)]
    settings[Setting.PAD_ID] = 1
    container[Kind.SETTINGS] = settings
    return Tokenizer.from_bytes(container.to_bytes(), backend=backend)


@cache
def app_texts(name):
    """Hard, real and random texts, some with the entry's added tokens in them."""
    reference, rng = reference_of(name), random.Random(name)
    added = [token.content for _, token in sorted(reference.get_added_tokens_decoder().items())]
    words = [*rng.sample(added, min(len(added), 6)), " ", " ", "\n", "word", "É"]
    chosen = [
        *(text[:400] for text in texts.hard_texts()),
        *texts.udhr_texts(200),
        *texts.random_texts(rng, 120, words),
    ]
    if reference.normalizer is None or b'"Precompiled"' not in reference.normalizer.__getstate__():
        return chosen

    # The reference's offsets are off by one where this normalizer deletes the first character that it is given.
    deleted = "".join(sorted({char for char in "".join(chosen) if not reference.normalizer.normalize_str(char)}))
    return [re.sub(rf"(^|[>\]])(\s*)[{re.escape(deleted)}]", r"\1\2x", text) for text in chosen]


@cache
def control_tokens(name):
    """The ids of the entry's control tokens by name, worked out from the source by the rule in docs/encoding.md."""
    config = zoo.source_path(name).with_name("tokenizer_config.json")
    template = (config.exists() and json.loads(config.read_bytes()).get("chat_template")) or ""
    return {
        token.content: id
        for id, token in reference_of(name).get_added_tokens_decoder().items()
        if token.special
        or (token.content in template and not token.content.isspace())
        or re.fullmatch(r"<\|.*\|>|<｜.*｜>", token.content)
    }
