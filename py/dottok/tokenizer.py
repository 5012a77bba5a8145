"""The public Tokenizer. It names the options; the modules that it calls convert types, and the core decides the ids."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, AnyStr, Literal, SupportsIndex, overload

from dottok import prompts
from dottok.calls import batches, budgets, constraints, decoding, inputs, offsets, vocabulary
from dottok.calls.facts import Facts
from dottok.calls.parts import encode_parts, expand_media
from dottok.calls.replies import ReplyStream
from dottok.engine import values
from dottok.engine.core import Core
from dottok.engine.values import Ids, Text, decoding_flags, encoding_flags
from dottok.errors import TokError
from dottok.format import FILE_SIZE_MAX, Container, Kind
from dottok.format.packing import unpacked
from dottok.system import bundled

if TYPE_CHECKING:
    from datetime import datetime

    import numpy as np
    from numpy.typing import NDArray

    from dottok.adapters.tiktoken import Encoding
    from dottok.adapters.transformers import TransformersTokenizer
    from dottok.calls.chat import Chat

FilePath = str | os.PathLike[str]
Module = FilePath | bytes | None
Side = Literal["left", "right"] | None


class Tokenizer(Facts):
    """An opened `.tok`. It is immutable, safe across threads and `fork`, and pickles as its bytes."""

    def __init__(
        self, data: bytes, *, backend: str = "native", module: Module = None, cache_size: int | None = None
    ) -> None:
        if not isinstance(data, (bytes, bytearray, memoryview)):
            raise TypeError(f"data must be the bytes of a .tok, not {type(data).__name__}; for a path use from_file")
        self._data = unpacked(bytes(data))
        self._cache_size = cache_size
        self._backend = "wasm" if module is not None and backend == "native" else backend
        self._module = module if module is None or isinstance(module, bytes) else _read_file(module)
        self._core = Core(self._data, self._backend, self._module, cache_size)

    @classmethod
    def from_bytes(
        cls, data: bytes, *, backend: str = "native", module: Module = None, cache_size: int | None = None
    ) -> Tokenizer:
        """Opens a `.tok` on the "native" or "wasm" backend. `module` is a WASM module of your own, or its path.

        `cache_size` is how far, in bytes, each thread's cache of words may grow: by default 16 MiB, or 1.6 MB in WASM.
        """
        return cls(data, backend=backend, module=module, cache_size=cache_size)

    @classmethod
    def from_file(
        cls, path: FilePath, *, backend: str = "native", module: Module = None, cache_size: int | None = None
    ) -> Tokenizer:
        """Reads a `.tok` or a `.tok.gz`. What happens to the file afterwards doesn't affect the tokenizer."""
        return cls(_read_file(path), backend=backend, module=module, cache_size=cache_size)

    @classmethod
    def from_pretrained(
        cls,
        source: FilePath,
        *,
        backend: str = "native",
        module: Module = None,
        revision: str | None = None,
        subfolder: str | None = None,
        follow: str | None = None,
        cache_size: int | None = None,
    ) -> Tokenizer:
        """Opens any source that `convert` takes. It is converted once, and then loaded from a cache."""
        from dottok.converter.cache import open_converted

        open_bytes = partial(cls, backend=backend, module=module, cache_size=cache_size)
        return open_converted(source, revision, open_bytes, subfolder, follow)

    @classmethod
    def default(cls, *, backend: str = "native", module: Module = None, cache_size: int | None = None) -> Tokenizer:
        """The embedded GPT-2."""
        return cls.from_file(bundled.DEFAULT_TOKENIZER, backend=backend, module=module, cache_size=cache_size)

    def to_bytes(self) -> bytes:
        """The `.tok` that was opened."""
        return self._data

    @property
    def backend(self) -> str:
        return self._backend

    def __reduce__(self) -> tuple[Any, ...]:
        return partial(type(self), backend=self._backend, module=self._module, cache_size=self._cache_size), (
            self._data,
        )

    def __repr__(self) -> str:
        return f"<dottok.Tokenizer vocab_size={self.vocab_size} backend={self._backend!r}>"

    # ---- Encoding ----

    def encode(
        self,
        text: Text,
        pair: Text | None = None,
        *,
        add_special_tokens: bool = True,
        split_special_tokens: bool = False,
        max_length: int | None = None,
        continuation: bool = False,
    ) -> list[int]:
        """The ids of a text or a pair. They are cut to `max_length` as `truncation=True` cuts them, and never padded.

        With `continuation`, the text is taken to be the middle of one: it gets no template and no prefix space.
        """
        is_plain = add_special_tokens and not (split_special_tokens or continuation)
        flags = 0 if is_plain else encoding_flags(add_special_tokens, split_special_tokens, continuation)
        if max_length is not None:
            return batches.encode_cut(self._core, text, pair, flags, max_length, values.read_list)
        ids: list[int] = self._core.encode(text, pair, flags, False)
        return ids

    def encode_to_numpy(
        self,
        text: Text,
        pair: Text | None = None,
        *,
        add_special_tokens: bool = True,
        split_special_tokens: bool = False,
        max_length: int | None = None,
        continuation: bool = False,
    ) -> NDArray[np.uint32]:
        """`encode` as an array, which is faster for all but the shortest texts."""
        is_plain = add_special_tokens and not (split_special_tokens or continuation)
        flags = 0 if is_plain else encoding_flags(add_special_tokens, split_special_tokens, continuation)
        if max_length is not None:
            return batches.encode_cut(self._core, text, pair, flags, max_length, values.read_array)
        ids: NDArray[np.uint32] = self._core.encode(text, pair, flags, True)
        return ids

    def encode_batch(
        self,
        texts: Iterable[Text],
        *,
        threads: int | None = None,
        add_special_tokens: bool = True,
        split_special_tokens: bool = False,
        max_length: int | None = None,
        continuation: bool = False,
    ) -> list[list[int]]:
        """The ids of each text, on all cores unless `threads` says otherwise."""
        flags = encoding_flags(add_special_tokens, split_special_tokens, continuation)
        return batches.encode_to_lists(self._core, texts, threads, flags, max_length)

    def encode_batch_to_numpy(
        self,
        texts: Iterable[Text],
        *,
        threads: int | None = None,
        add_special_tokens: bool = True,
        split_special_tokens: bool = False,
        max_length: int | None = None,
        continuation: bool = False,
    ) -> tuple[NDArray[np.uint32], NDArray[np.int64]]:
        """All the ids in one array, and `starts`: those of text i are `ids[starts[i] : starts[i + 1]]`."""
        flags = encoding_flags(add_special_tokens, split_special_tokens, continuation)
        return batches.encode_to_arrays(self._core, texts, threads, flags, max_length)

    def encode_with_offsets(
        self,
        text: Text,
        pair: Text | None = None,
        *,
        add_special_tokens: bool = True,
        split_special_tokens: bool = False,
    ) -> tuple[list[int], list[tuple[int, int]]]:
        """The ids, and for each the start and end of its part of its own text. A template's tokens have (0, 0)."""
        flags = encoding_flags(add_special_tokens, split_special_tokens)
        return offsets.encode_with_offsets(self._core, text, pair, flags)

    def count(
        self,
        text: Text,
        *,
        limit: int | None = None,
        add_special_tokens: bool = True,
        split_special_tokens: bool = False,
    ) -> int:
        """The number of ids. Past `limit` it stops, and returns `limit + 1`."""
        return budgets.count(self._core, text, limit, encoding_flags(add_special_tokens, split_special_tokens))

    def truncate(
        self,
        text: AnyStr,
        max_tokens: int,
        *,
        side: Literal["right", "left"] = "right",
        add_special_tokens: bool = True,
        split_special_tokens: bool = False,
    ) -> AnyStr:
        """The longest prefix that ends on a token and a character boundary, and encodes to at most `max_tokens` ids.

        With `side="left"`, the longest such suffix.
        """
        flags = encoding_flags(add_special_tokens, split_special_tokens)
        return budgets.truncate(self._core, text, max_tokens, side, flags)

    def chunks(
        self,
        text: Text,
        max_tokens: int,
        *,
        overlap: int = 0,
        add_special_tokens: bool = True,
        split_special_tokens: bool = False,
    ) -> list[tuple[int, int]]:
        """The start and end of chunks that cover the text in order, and that each encode to at most `max_tokens` ids.

        One ends at a paragraph, else a sentence, else a word. Neighbours share at most `overlap` tokens.
        """
        flags = encoding_flags(add_special_tokens, split_special_tokens)
        return budgets.chunks(self._core, text, max_tokens, overlap, flags)

    def __call__(
        self,
        text: Text | Iterable[Text] | Iterable[Iterable[Text]] | Iterable[tuple[Iterable[Text], Iterable[Text]]],
        text_pair: Text | Iterable[Text] | Iterable[Iterable[Text]] | None = None,
        *,
        padding: bool | Literal["longest", "max_length", "do_not_pad"] = False,
        truncation: bool | Literal["longest_first", "only_first", "only_second", "do_not_truncate"] | None = None,
        max_length: int | None = None,
        stride: int = 0,
        padding_side: Side = None,
        truncation_side: Side = None,
        pad_to_multiple_of: int | None = None,
        pad_token_id: int | None = None,
        return_overflowing_tokens: bool = False,
        return_token_type_ids: bool | None = None,
        return_offsets_mapping: bool = False,
        return_word_ids: bool = False,
        return_sequence_ids: bool = False,
        return_special_tokens_mask: bool = False,
        is_split_into_words: bool = False,
        add_special_tokens: bool = True,
        split_special_tokens: bool = False,
    ) -> dict[str, NDArray[np.int64]]:
        """A model's inputs, with one row for each text or overflow window. The names are those of `transformers`."""
        request = inputs.new_request(
            padding=padding,
            truncation=truncation,
            max_length=max_length,
            stride=stride,
            padding_side=padding_side,
            truncation_side=truncation_side,
            pad_to_multiple_of=pad_to_multiple_of,
            pad_token_id=pad_token_id,
            overflow=return_overflowing_tokens,
            offsets=return_offsets_mapping,
        )
        flags = encoding_flags(add_special_tokens, split_special_tokens) | inputs.input_flags(
            type_ids=return_token_type_ids,
            word_ids=return_word_ids,
            sequence_ids=return_sequence_ids,
            special_tokens_mask=return_special_tokens_mask,
            is_split_into_words=is_split_into_words,
        )
        return inputs.model_inputs(self._core, text, text_pair, request, flags)

    # ---- Prompts ----

    def encode_parts(self, parts: Iterable[Text | prompts.Run]) -> tuple[list[int], list[tuple[int, int]]]:
        """The ids of the joined parts, and the span of each `Run`. Only `Trusted` text can give a control token."""
        return encode_parts(self._core, parts)

    def expand_media(
        self,
        ids: Ids,
        counts: Ids,
        *,
        image_token_id: int | None = None,
        video_token_id: int | None = None,
        strict: bool = True,
    ) -> list[int]:
        """Repeats each image or video placeholder by its count. A mismatch is an error, unless `strict` is false."""
        return expand_media(self._core, ids, counts, image_token_id, video_token_id, strict)

    @overload
    def apply_chat_template(
        self,
        messages: Iterable[Any],
        *,
        tools: Iterable[Any] | None = ...,
        add_generation_prompt: bool = ...,
        continue_final_message: bool | str = ...,
        tokenize: Literal[True] = ...,
        variables: Mapping[str, Any] | None = ...,
        chat_template: str | None = ...,
        return_assistant_tokens_mask: Literal[False] = ...,
        now: datetime | None = ...,
    ) -> list[int]: ...

    @overload
    def apply_chat_template(
        self,
        messages: Iterable[Any],
        *,
        tools: Iterable[Any] | None = ...,
        add_generation_prompt: bool = ...,
        continue_final_message: bool | str = ...,
        tokenize: Literal[False],
        variables: Mapping[str, Any] | None = ...,
        chat_template: str | None = ...,
        return_assistant_tokens_mask: Literal[False] = ...,
        now: datetime | None = ...,
    ) -> str: ...

    @overload
    def apply_chat_template(
        self,
        messages: Iterable[Any],
        *,
        tools: Iterable[Any] | None = ...,
        add_generation_prompt: bool = ...,
        continue_final_message: bool | str = ...,
        tokenize: Literal[True] = ...,
        variables: Mapping[str, Any] | None = ...,
        chat_template: str | None = ...,
        return_assistant_tokens_mask: Literal[True],
        now: datetime | None = ...,
    ) -> tuple[list[int], list[int]]: ...

    def apply_chat_template(
        self,
        messages: Iterable[Any],
        *,
        tools: Iterable[Any] | None = None,
        add_generation_prompt: bool = False,
        continue_final_message: bool | str = False,
        tokenize: bool = True,
        variables: Mapping[str, Any] | None = None,
        chat_template: str | None = None,
        return_assistant_tokens_mask: bool = False,
        now: datetime | None = None,
    ) -> list[int] | str | tuple[list[int], list[int]]:
        """The ids of a conversation. Every string in the messages, tools and variables is untrusted unless `Trusted`.

        `chat_template` is the name of a stored template, or Jinja source to use instead. With the mask, the result is
        the ids and a 1 or 0 for each. `now` is the time for a template that prints it.
        """
        options = {
            "tools": tools,
            "add_generation_prompt": add_generation_prompt,
            "continue_final_message": continue_final_message,
            "variables": variables,
            "chat_template": chat_template,
            "now": now,
        }
        return self._chat.apply(
            messages, options, tokenize=tokenize, return_assistant_tokens_mask=return_assistant_tokens_mask
        )

    def prepare_chat(
        self,
        messages: Iterable[Any],
        *,
        max_tokens: int | None = None,
        cached_ids: Ids = (),
        tools: Iterable[Any] | None = None,
        add_generation_prompt: bool | None = None,
        continue_final_message: bool | str = False,
        variables: Mapping[str, Any] | None = None,
        chat_template: str | None = None,
        now: datetime | None = None,
    ) -> prompts.PreparedChat:
        """The prompt for an app's next turn, from messages as OpenAI's API spells them.

        Over `max_tokens`, the oldest turns are dropped. `cached_ids` are those that the model has seen: the last prompt
        and its reply. The generation prompt is added unless a message is continued.
        """
        options = {
            "tools": tools,
            "add_generation_prompt": add_generation_prompt,
            "continue_final_message": continue_final_message,
            "variables": variables,
            "chat_template": chat_template,
            "now": now,
        }
        return self._chat.prepare(messages, options, max_tokens, cached_ids)

    @property
    def chat_features(self) -> prompts.ChatFeatures:
        """What the model's chat template can show. With no template, it is nothing."""
        return self._chat.features()

    @cached_property
    def _chat(self) -> Chat:
        from dottok.calls.chat import Chat

        return Chat(self._core, self._data, _compile_chat)

    def reply_stream(
        self,
        prompt_ids: Ids,
        *,
        tools: Iterable[Mapping[str, Any]] | None = None,
        stop: str | Iterable[str] | None = None,
        tool_choice: str | Mapping[str, Any] | None = None,
        json_schema: constraints.Schema | None = None,
        any_order: bool = False,
    ) -> ReplyStream:
        """Reads the model's answer to this prompt, id by id, into content, reasoning and tool calls.

        The last three options shape its masks. `tool_choice` is "auto", "none", "required" or a tool's name.
        """
        held = {
            "tool_choice": tool_choice,
            "json_schema": constraints.plain_schema(json_schema),
            "any_order": any_order,
        }
        return ReplyStream(self._core, self._reply_file, prompt_ids, tools, stop, **held)

    def parse_response(
        self, ids: Ids, prefix: Ids = (), tools: Iterable[Mapping[str, Any]] | None = None
    ) -> dict[str, Any]:
        """The message of a whole reply. `prefix` is the prompt's ids, which may have opened the reasoning."""
        reply = self.reply_stream(prefix, tools=tools)
        reply.extend(ids)
        reply.finish()
        return reply.message

    @cached_property
    def _reply_file(self) -> bytes | None:
        if Container.from_bytes(self._data, only=(Kind.REPLY_SYNTAX,))[Kind.REPLY_SYNTAX]:
            return None
        from dottok.converter.replies import derive_on_the_spot

        return derive_on_the_spot(self._data, self._core)

    # ---- Decoding ----

    def decode(self, ids: Ids, *, skip_special_tokens: bool = False, skip_unknown_ids: bool = False) -> str:
        """The text of a list or an array of ids."""
        return decoding.decode(self._core, ids, decoding_flags(skip_special_tokens, skip_unknown_ids))

    def decode_stream(
        self,
        prompt_ids: Ids = (),
        *,
        stop: str | Iterable[str] | None = None,
        stop_ids: int | Ids | None = None,
        skip_special_tokens: bool = False,
        skip_unknown_ids: bool = False,
    ) -> decoding.DecodeStream:
        """A stream whose pieces, joined, are the text that `decode` gives after the prompt's, up to the first stop."""
        flags = decoding_flags(skip_special_tokens, skip_unknown_ids)
        return decoding.DecodeStream(self._core, prompt_ids, flags, stop, stop_ids)

    def matcher(
        self,
        *,
        json_schema: constraints.Schema | None = None,
        regex: str | None = None,
        choices: Iterable[str] | None = None,
        any_order: bool = False,
        max_whitespace: int | None = None,
        stop_ids: int | Ids | None = None,
    ) -> constraints.Matcher:
        """Masks that hold a model's output to a schema, to a pattern for the whole text, or to one of some texts."""
        options = {"any_order": any_order, "max_whitespace": max_whitespace}
        return constraints.matcher(self._core, json_schema, regex, choices, stop_ids, **options)

    # ---- The vocabulary ----

    def token_to_id(self, token: str) -> int | None:
        """The id of a token, named as in the source file, or None."""
        return vocabulary.token_to_id(self._core, token)

    def id_to_token(self, id: SupportsIndex) -> str | None:
        """The name of an id, or None."""
        return vocabulary.id_to_token(self._core, id)

    def token_bytes(self, id: SupportsIndex) -> bytes:
        """The bytes that an id adds in the middle of a text."""
        return vocabulary.token_bytes(self._core, id, 1)[0]

    def all_token_bytes(self) -> vocabulary.TokenBytes:
        """`token_bytes` of every id below `vocab_size`. A gap in the vocabulary has none."""
        return vocabulary.token_bytes(self._core, 0, self.vocab_size)

    # ---- Adapters ----

    def as_transformers(self) -> TransformersTokenizer:
        """This tokenizer with the calls and defaults of a fast tokenizer of `transformers`."""
        from dottok.adapters.transformers import TransformersTokenizer

        return TransformersTokenizer(self)

    def as_tiktoken(self) -> Encoding:
        """This tokenizer with the calls and defaults of a `tiktoken.Encoding`."""
        from dottok.adapters.tiktoken import Encoding

        return Encoding(self)

    def _normalized(self, text: str) -> str:
        return self._core.normalize(text).decode(errors="replace")


def _read_file(path: FilePath) -> bytes:
    # Read, not mapped: the core trusts what it has validated, so the bytes must not change under it.
    if "\0" in os.fsdecode(path):
        raise TokError("a path can't hold a NUL: for the content of a .tok use from_bytes")
    with open(path, "rb", buffering=0) as file:
        if os.fstat(file.fileno()).st_size > FILE_SIZE_MAX:
            raise TokError(f"the file is past the size limit of {FILE_SIZE_MAX >> 20} MiB: is it the right one?")
        return file.readall()


def _compile_chat(data: bytes, source: str | None) -> bytes:
    """The converter is loaded only for Jinja source, and for a file from an earlier release."""
    from dottok.converter.chat import compile_on_the_spot

    return compile_on_the_spot(data, source)
