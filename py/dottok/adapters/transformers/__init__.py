"""A tokenizer that behaves as a fast tokenizer of `transformers` 5, as far as inference goes."""

from dottok.adapters.transformers.batch_encoding import BatchEncoding
from dottok.adapters.transformers.tokenizer import TransformersTokenizer

__all__ = ["BatchEncoding", "TransformersTokenizer"]
