"""The half of the adapter that makes model inputs, with the options and defaults of `transformers`."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import partial
from types import SimpleNamespace
from typing import Any

from dottok.adapters.adapted import Adapted
from dottok.adapters.transformers import chat
from dottok.adapters.transformers.batch_encoding import BatchEncoding, Encoding
from dottok.adapters.transformers.rows import SAMPLE_OF_ROW, Columns, Padding, Sample, encode_rows
from dottok.adapters.transformers.spelling import Speller
from dottok.adapters.transformers.vocabulary import Vocabulary, plain
from dottok.errors import TokError
from dottok.prompts import Trusted

#: What `transformers` has for the length of a model without a limit, and the least that it takes for that.
_UNLIMITED, _UNLIMITED_MIN = int(1e30), int(1e20)
_SETTINGS = (
    *("model_max_length", "model_input_names", "padding_side", "truncation_side", "split_special_tokens"),
    *("clean_up_tokenization_spaces", "chat_template", "name_or_path"),
)
#: Of `tokenizer_kwargs`, those that act on ids, and need no text.
_PAD_OPTIONS = {"pad_to_multiple_of", "padding_side", "return_attention_mask", "verbose"}
#: In the order of `Encoding`'s fields.
_TRACED = (
    *("input_ids", "token_type_ids", "attention_mask", "special_tokens_mask", "offset_mapping"),
    *("word_ids", "sequence_ids"),
)


class TransformersTokenizer(Vocabulary):
    """Made by `Tokenizer.as_transformers`. Its settings and roles are its own, and may be assigned."""

    is_fast = True
    pad_token_type_id = 0

    def __init__(self, tokenizer: Adapted) -> None:
        super().__init__(tokenizer)
        self.model_max_length = tokenizer.model_max_length or _UNLIMITED
        self.model_input_names = tokenizer.model_input_names
        self.padding_side: str = tokenizer.padding_side
        self.truncation_side: str = tokenizer.truncation_side
        self.split_special_tokens = False
        self.chat_template = tokenizer.chat_template
        self.name_or_path = ""
        self._speller = Speller(tokenizer)

    def __setattr__(self, name: str, value: object) -> None:
        # Such as `add_bos_token`, which would change the ids in transformers and do nothing here.
        if not (name in _SETTINGS or name.startswith("_") or isinstance(getattr(type(self), name, None), property)):
            raise AttributeError(f"{self._LABEL} can't set {name!r}; docs/adapters.md lists what it can")
        super().__setattr__(name, value)

    def __repr__(self) -> str:
        return f"{self._dottok!r}.as_transformers()"

    @property
    def _tokenizer(self) -> SimpleNamespace:
        """The token-classification pipeline looks here for the prefix of subwords."""
        return SimpleNamespace(model=self._dottok.model)

    def __call__(
        self,
        text: Any,
        text_pair: Any = None,
        *,
        add_special_tokens: bool = True,
        padding: bool | str = False,
        truncation: bool | str | None = None,
        max_length: int | None = None,
        stride: int = 0,
        is_split_into_words: bool = False,
        pad_to_multiple_of: int | None = None,
        padding_side: str | None = None,
        return_tensors: str | None = None,
        return_token_type_ids: bool | None = None,
        return_attention_mask: bool | None = None,
        return_overflowing_tokens: bool = False,
        return_special_tokens_mask: bool = False,
        return_offsets_mapping: bool = False,
        return_length: bool = False,
        split_special_tokens: bool | None = None,
        verbose: bool = True,
    ) -> BatchEncoding:
        samples, is_batch = _samples(text, text_pair, is_split_into_words)
        strategy, cut_length = self._truncation(truncation, max_length, padding)
        filling = self._padding(padding, max_length, pad_to_multiple_of, padding_side)
        if filling and cut_length and cut_length % (pad_to_multiple_of or 1):
            raise TokError(f"max_length {cut_length} must be a multiple of pad_to_multiple_of, {pad_to_multiple_of}")
        options = {
            "add_special_tokens": add_special_tokens,
            "split_special_tokens": self.split_special_tokens if split_special_tokens is None else split_special_tokens,
            "is_split_into_words": is_split_into_words,
            "truncation": strategy,
            "max_length": cut_length,
            "truncation_side": self.truncation_side,
            "stride": stride if strategy else 0,
            "return_overflowing_tokens": return_overflowing_tokens,
        }
        wanted = {
            "input_ids": True,
            "token_type_ids": self._is_returned("token_type_ids", return_token_type_ids),
            "attention_mask": self._is_returned("attention_mask", return_attention_mask),
            "special_tokens_mask": return_special_tokens_mask,
            "offset_mapping": return_offsets_mapping,
            SAMPLE_OF_ROW: return_overflowing_tokens,
        }
        columns = encode_rows(self._dottok, samples, [name for name in wanted if wanted[name]], options)
        columns = filling.apply(columns) if filling else columns
        lengths = list(map(len, columns["input_ids"]))
        if not (is_batch or return_tensors or return_overflowing_tokens):
            columns = {name: column[0] for name, column in columns.items()}
        if return_length:
            columns["length"] = lengths
        trace = partial(_trace, self._speller, samples, options, filling)
        return BatchEncoding(columns, trace).convert_to_tensors(return_tensors)

    def encode(self, text: Any, text_pair: Any = None, add_special_tokens: bool = True, **options: Any) -> Any:
        options |= {"return_token_type_ids": False, "return_attention_mask": False}
        return self(text, text_pair, add_special_tokens=add_special_tokens, **options)["input_ids"]

    def tokenize(self, text: Any, pair: Any = None, add_special_tokens: bool = False, **options: Any) -> list[str]:
        encodings = self(text, pair, add_special_tokens=add_special_tokens, **options).encodings
        return encodings[0].tokens

    def num_special_tokens_to_add(self, pair: bool = False) -> int:
        return len(self._dottok.encode("", "" if pair else None))

    def pad(
        self,
        encoded_inputs: Mapping[str, Any] | Sequence[Mapping[str, Any]],
        padding: bool | str = True,
        max_length: int | None = None,
        pad_to_multiple_of: int | None = None,
        padding_side: str | None = None,
        return_attention_mask: bool | None = None,
        return_tensors: str | None = None,
        verbose: bool = True,
    ) -> BatchEncoding:
        """Pads one encoded sample, a dict of batches or a list of samples, as a data collator needs."""
        if not isinstance(encoded_inputs, Mapping):
            names = encoded_inputs[0] if encoded_inputs else ["input_ids"]
            encoded_inputs = {name: [sample[name] for sample in encoded_inputs] for name in names}
        if "input_ids" not in encoded_inputs:
            raise TokError(f"pad needs input_ids, and was given {', '.join(encoded_inputs) or 'nothing'}")
        first: Any = next(iter(encoded_inputs["input_ids"]), [])
        if return_tensors is None and hasattr(first, "tolist"):
            return_tensors = "np" if type(first).__module__ == "numpy" else "pt"
        is_batch = isinstance(plain(first), list)
        columns = {name: plain(value) if is_batch else [plain(value)] for name, value in encoded_inputs.items()}
        if self._is_returned("attention_mask", return_attention_mask):
            columns.setdefault("attention_mask", [[1] * len(row) for row in columns["input_ids"]])
        if filling := self._padding(padding, max_length, pad_to_multiple_of, padding_side):
            columns = filling.apply(columns)
        data = columns if is_batch else {name: column[0] for name, column in columns.items()}
        return BatchEncoding(data).convert_to_tensors(return_tensors)

    def apply_chat_template(
        self,
        conversation: Any,
        tools: Any = None,
        documents: Any = None,
        chat_template: str | None = None,
        add_generation_prompt: bool = False,
        continue_final_message: bool | str = False,
        tokenize: bool = True,
        padding: bool | str = False,
        truncation: bool = False,
        max_length: int | None = None,
        return_tensors: str | None = None,
        return_dict: bool = True,
        return_assistant_tokens_mask: bool = False,
        tokenizer_kwargs: Mapping[str, Any] | None = None,
        sanitize_control_tokens: bool | None = None,
        **variables: Any,
    ) -> Any:
        """Unlike in `transformers`, `sanitize_control_tokens` is on unless it is False."""
        masks = return_assistant_tokens_mask
        if masks and not (tokenize and return_dict):
            raise TokError("return_assistant_tokens_mask needs tokenize=True and return_dict=True")
        if sanitize_control_tokens and not tokenize:
            raise TokError("sanitize_control_tokens needs tokenize=True, as a text can't say what is a token")
        if chat_template is None and self.chat_template != self._dottok.chat_template:
            chat_template = self.chat_template
        stored = self._dottok.special_tokens_map
        assigned = {role: Trusted(name) for role, name in self.special_tokens_map.items() if name != stored.get(role)}
        render = partial(
            chat.render,
            self._dottok,
            tools=chat.tool_schemas(tools),
            chat_template=chat_template,
            add_generation_prompt=add_generation_prompt,
            continue_final_message=continue_final_message,
            variables=assigned | variables | ({} if documents is None else {"documents": documents}),
        )
        is_batch = isinstance(conversation, (list, tuple)) and any(
            isinstance(c, (list, tuple)) for c in conversation[:1]
        )
        chats = conversation if is_batch else [conversation]
        if not tokenize:
            texts = [render(item, tokenize=False) for item in chats]
            return texts if is_batch else texts[0]

        rows = [render(item, return_assistant_tokens_mask=masks) for item in chats]
        columns: Columns = {"input_ids": rows}
        if masks:
            columns = {"input_ids": [ids for ids, _ in rows], "assistant_masks": [list(mask) for _, mask in rows]}
        call_options = dict(tokenizer_kwargs or {})
        of_text = sorted(call_options.keys() - _PAD_OPTIONS) + ["split_special_tokens"] * self.split_special_tokens
        if of_text or sanitize_control_tokens is False:
            # transformers encodes the prompt's text, which gives other ids only if a message spells a control token.
            texts = [render(item, tokenize=False) for item in chats]
            is_same = self._dottok.encode_batch(texts, add_special_tokens=False) == columns["input_ids"]
            if not masks and (is_same or sanitize_control_tokens is False):
                call_options |= {"padding": padding, "truncation": truncation, "max_length": max_length}
                given = texts if is_batch else texts[0]
                result = self(given, add_special_tokens=False, return_tensors=return_tensors, **call_options)
                return result if return_dict else result["input_ids"]
            if masks and of_text:
                raise TokError(f"{of_text[0]} and return_assistant_tokens_mask exclude each other here")
            if not is_same:
                option = "return_assistant_tokens_mask" if masks else of_text[0]
                raise TokError(f"a message spells a control token: with {option}, pass it as Trusted if that is meant")
        if "token_type_ids" in self.model_input_names:
            columns["token_type_ids"] = [[0] * len(ids) for ids in columns["input_ids"]]
        if length := self._truncation(truncation, max_length, padding)[1]:
            kept = slice(-length, None) if self.truncation_side == "left" else slice(length)
            columns = {name: [row[kept] for row in column] for name, column in columns.items()}
        data = columns if is_batch or return_tensors else {name: column[0] for name, column in columns.items()}
        result = self.pad(data, padding, max_length, return_tensors=return_tensors, **call_options)
        return result if return_dict else result["input_ids"]

    def parse_response(self, response: Any, schema: None = None, *, prefix: Any = None, tools: Any = None) -> Any:
        """The message of a text or of ids, or a list for a batch. `prefix` is the prompt, or one for each."""
        if schema is not None:
            raise TokError("the syntax of replies comes from the chat template: leave out schema")
        if prefix is None:
            raise TokError('parse_response needs prefix=, the prompt, which may have opened the reasoning; or give ""')
        replies, is_batch = self._id_rows(response)
        prompts, has_several = self._id_rows(prefix) if len(prefix) else ([[]], False)
        if not has_several:
            prompts *= len(replies)
        if len(prompts) != len(replies):
            raise TokError(f"there are {len(replies)} responses and {len(prompts)} prefixes: give one, or one for each")
        messages = [self._dottok.parse_response(*pair, tools) for pair in zip(replies, prompts, strict=True)]
        return messages if is_batch else messages[0]

    def _id_rows(self, given: Any) -> tuple[list[list[int]], bool]:
        """The ids of each text or sequence, and whether they came as a batch."""
        given = plain(given)
        is_batch = isinstance(given, list) and (not given or isinstance(given[0], (list, str)))
        rows = given if is_batch else [given]
        return [self._dottok.encode(row, continuation=True) if isinstance(row, str) else row for row in rows], is_batch

    def _is_returned(self, name: str, choice: bool | None) -> bool:
        return name in self.model_input_names if choice is None else choice

    def _length(self, max_length: int | None) -> int | None:
        length = self.model_max_length if max_length is None else max_length
        return None if length > _UNLIMITED_MIN else length

    def _truncation(self, choice: Any, max_length: int | None, padding: Any) -> tuple[Any, int | None]:
        """The strategy, or False, and the length. `max_length` alone truncates."""
        if choice is None:
            choice = max_length is not None and padding is False
        length = self._length(max_length)
        if not choice or choice == "do_not_truncate" or length is None:
            return False, None
        return "longest_first" if choice is True else getattr(choice, "value", choice), length

    def _padding(self, choice: Any, max_length: int | None, multiple: int | None, side: str | None) -> Padding | None:
        if choice not in (None, False, True, "do_not_pad", "longest", "max_length"):
            raise TokError(f"padding must be True, False, 'longest', 'max_length' or 'do_not_pad', not {choice!r}")
        length = self._length(max_length) if choice == "max_length" else None
        if not choice or choice == "do_not_pad" or (choice == "max_length" and length is None):
            return None
        if self.pad_token_id is None:
            raise TokError("this tokenizer does not have a padding token: set one, as in .pad_token = .eos_token")
        return Padding(length, multiple, side or self.padding_side, self.pad_token_id)


def _samples(text: Any, text_pair: Any, is_split_into_words: bool) -> tuple[list[Sample], bool]:
    """The samples, and whether they came as a batch. They are copies, since `_trace` may need them later."""

    def is_text(value: Any) -> bool:
        if is_split_into_words:
            return isinstance(value, (list, tuple)) and all(isinstance(word, str) for word in value)
        return isinstance(value, str)

    def sample(*texts: Any) -> Sample:
        if len(texts) not in (1, 2) or not all(map(is_text, texts)):
            one = "a list of words" if is_split_into_words else "a str"
            raise TokError(f"text must be {one}, a list of those, or a list of pairs of those")
        return tuple(tuple(item) if is_split_into_words else item for item in texts)

    if is_text(text) or not isinstance(text, (list, tuple)):
        return [sample(text, text_pair) if text_pair else sample(text)], False
    if text_pair is None:
        return [
            sample(item) if is_text(item) or not isinstance(item, (list, tuple)) else sample(*item) for item in text
        ], True
    if isinstance(text_pair, str) or len(text_pair) != len(text):
        raise TokError(f"text is a batch of {len(text)}, so text_pair must be a list of as many")
    return list(map(sample, text, text_pair)), True


def _trace(speller: Speller, samples: list[Sample], options: dict[str, Any], filling: Padding | None) -> list[Encoding]:
    overflows = options["return_overflowing_tokens"]
    columns = encode_rows(speller.tokenizer, samples, (*_TRACED, *[SAMPLE_OF_ROW] * overflows), options)
    columns = filling.apply(columns) if filling else columns
    of_rows = map(samples.__getitem__, columns.pop(SAMPLE_OF_ROW)) if overflows else samples
    spelled = (columns[name] for name in ("input_ids", "offset_mapping", "word_ids", "sequence_ids"))
    columns["tokens"] = list(map(speller.names, of_rows, *spelled))
    return [Encoding(*row) for row in zip(*columns.values(), strict=True)]
