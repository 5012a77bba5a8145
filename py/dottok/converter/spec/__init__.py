"""The neutral description of a tokenizer: what every reader yields and the writer takes.

Tokens and components speak of names, as a tokenizer.json does (`Ġthe`, `▁the`). The writer chooses how to store them.
"""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal

from dottok.format import Behavior, Scope, Setting

#: As a setting: there is no such token, whatever the model has.
NO_ID = -1
GPT2_REGEX = r"'s|'t|'re|'ve|'m|'ll|'d| ?\p{L}+| ?\p{N}+| ?[^\s\p{L}\p{N}]+|\s+(?!\S)|\s+"


@dataclass(frozen=True)
class Regex:
    source: str
    #: tiktoken and tekken use `fancy_regex`.
    dialect: Literal["oniguruma", "fancy_regex"] = "oniguruma"


#: A plain string is searched for literally.
Pattern = str | Regex


# ---- Rewrites: of the text in a normalizer, of each piece in a pre-tokenizer, of each token in a decoder ----


@dataclass(frozen=True)
class Replace:
    pattern: Pattern
    content: str


@dataclass(frozen=True)
class Prepend:
    text: str
    unless_present: bool = False
    #: Only at offset 0 of the original text.
    first_only: bool = False
    behind: bool = False


@dataclass(frozen=True)
class Strip:
    """Removes up to so many of `chars` from each end; None means Unicode whitespace, and U32_MAX all of them."""

    left: int
    right: int
    chars: str | None = None


@dataclass(frozen=True)
class UnicodeForm:
    form: Literal["NFC", "NFD", "NFKC", "NFKD"]


@dataclass(frozen=True)
class MapChars:
    """One of the reference's character maps. BertNormalizer is `bert_clean`, `bert_cjk`, NFD and `bert_accents`."""

    name: Literal["lowercase", "strip_accents", "nmt", "bert_clean", "bert_cjk", "bert_accents"]


@dataclass(frozen=True)
class Charsmap:
    """SentencePiece's precompiled map: by longest match as it does itself, or by grapheme as tokenizers does."""

    blob: bytes = field(repr=False)
    by_grapheme: bool
    #: Without `by_grapheme`: texts that it leaves alone, such as SentencePiece's user-defined pieces.
    kept: tuple[str, ...] = ()


@dataclass(frozen=True)
class BytesToChars:
    """Spells bytes in GPT-2's characters. As the last pre-tokenizer, it makes the model work on bytes."""


class Ready:
    """A step of the format itself (passes/steps), which a reader may give where it needs no neutral twin here."""


Rewrite = Ready | Replace | Prepend | Strip | UnicodeForm | MapChars | Charsmap | BytesToChars


# ---- Splits ----


@dataclass(frozen=True)
class Split:
    pattern: Pattern
    behavior: Behavior = Behavior.ISOLATED
    invert: bool = False


@dataclass(frozen=True)
class SplitChars:
    """A split whose matches are the single characters of one of the reference's classes."""

    name: Literal["whitespace", "punctuation", "numeric"]
    behavior: Behavior


@dataclass(frozen=True)
class SplitWords:
    r"""Keeps the matches of `\w+|[^\w\s]+`."""


@dataclass(frozen=True)
class SplitScripts:
    """The reference's UnicodeScripts."""


@dataclass(frozen=True)
class FixedLength:
    chars: int


PreTokenizer = Rewrite | Split | SplitChars | SplitWords | SplitScripts | FixedLength


# ---- Decoders: docs/format.md's steps, on names. The writer adds a Fuse at the end if there is none ----


@dataclass(frozen=True)
class CharsToBytes:
    """The reverse of BytesToChars. A Fuse follows it."""


@dataclass(frozen=True)
class JoinWord:
    """Removes `prefix` if the token starts with it, and else puts a space in front."""

    prefix: str | None


@dataclass(frozen=True)
class DropRepeats:
    """CTC's first step. Its other steps may leave a token empty, and the reference then drops it."""


@dataclass(frozen=True)
class ByteFallback:
    #: In a run that is not UTF-8, keep the valid characters, as SentencePiece does.
    keep_valid: bool = False


@dataclass(frozen=True)
class Fuse:
    pass


@dataclass(frozen=True)
class Scoped:
    """A step that applies to some of the tokens only."""

    scope: Scope
    step: Replace | Strip | JoinWord


Decoder = Replace | Strip | BytesToChars | CharsToBytes | JoinWord | DropRepeats | ByteFallback | Fuse | Scoped


# ---- Models ----


@dataclass(kw_only=True)
class Model:
    #: Names by id. Ids may be sparse; where two have one name, encoding gives the higher. An id that encoding must
    #: never give (SentencePiece's control pieces) is left out, and listed as an added token with an empty pattern.
    tokens: dict[int, str]
    unknown_id: int | None = None


@dataclass(kw_only=True)
class Bpe(Model):
    #: (left, right, result) ids, best first, no pair twice. Dead merges are fine: the writer prunes them.
    merges: list[tuple[int, int, int]]
    #: One for each merge, never decreasing; of equal ranks the leftmost pair merges first. None: all differ.
    ranks: list[int] | None = None
    #: The token for each byte value of a character that has none of its own.
    byte_ids: dict[int, int] = field(default_factory=dict)
    prefix: str = ""
    suffix: str = ""
    fuse_unknown: bool = False
    #: An unknown token that the source names but lacks. The writer refuses it if any text could need it.
    missing_unknown: str | None = None
    ignore_merges: bool = False


@dataclass(kw_only=True)
class Unigram(Model):
    #: By id; an id without one scores 0.
    scores: dict[int, float]
    unknown_score: float
    byte_ids: dict[int, int] = field(default_factory=dict)
    #: Sums are binary32, and a run of unknown characters is never looked up.
    sentencepiece: bool = False


@dataclass(kw_only=True)
class WordPiece(Model):
    prefix: str = "##"
    word_chars_max: int = 100


@dataclass(kw_only=True)
class WordLevel(Model):
    pass


@dataclass(kw_only=True)
class LengthMax(Model):
    """Works on bytes: names are in GPT-2's characters, and the pre-tokenizer ends with BytesToChars."""


# ---- The rest ----


@dataclass
class AddedToken:
    id: int
    name: str
    special: bool = False
    #: The writer also sets this for special tokens, role markers and those that the chat template spells.
    control: bool = False
    normalized: bool = False
    single_word: bool = False
    lstrip: bool = False
    rstrip: bool = False
    #: What to look for, taken as it is; "" for never. None: the name, normalized first if `normalized`.
    pattern: str | None = None
    #: What the decoder's steps get in place of the name.
    output: str | None = None


#: Pairs of an item ("A", "B" or an id) and its type id.
Template = list[tuple[Literal["A", "B"] | int, int]]


@dataclass(kw_only=True)
class Spec:
    #: The kind of file that was read, such as "tokenizer.json".
    source: str
    model: Model
    added_tokens: list[AddedToken] = field(default_factory=list)
    normalizer: list[Rewrite] = field(default_factory=list)
    pre_tokenizer: list[PreTokenizer] = field(default_factory=list)
    decoder: list[Decoder] = field(default_factory=list)
    single_template: Template = field(default_factory=lambda: [("A", 0)])
    pair_template: Template = field(default_factory=lambda: [("A", 0), ("B", 1)])
    trim_offsets: bool = False
    keep_prefix_space: bool = False
    plain_overflow_types: bool = False
    #: `lstrip` and `rstrip` take in no whitespace outside ASCII.
    strips_ascii_only: bool = False
    #: Plain values; the writer adds the one.
    settings: dict[Setting, int] = field(default_factory=dict)
    chat_templates: dict[str, str] = field(default_factory=dict)
    #: A user's edges for the reply syntax, as JSON gives them.
    reply_edges: object = None
    #: Names that a chat template sees, such as `bos_token`. The writer fills unset bos, eos, pad and unk ids from them.
    special_tokens: dict[str, str] = field(default_factory=dict)
    #: Further control tokens: the names of added tokens or of plain ones.
    control: list[str] = field(default_factory=list)
    #: The ids at which the source says that generation ends, in any order. Some may be outside the vocabulary.
    stop_ids: list[int] = field(default_factory=list)
    model_max_length: int | None = None
    #: What transformers gives the model, such as `token_type_ids`. None if nothing says.
    model_input_names: list[str] | None = None
    #: The special tokens that the configs list without a role. None if there is no config.
    extra_special_tokens: list[str] | None = None
    #: Where another library gives other ids for this source, and why. The file keeps them, for `dottok info`.
    notes: list[str] = field(default_factory=list)
