"""What a transformers class adds around a SentencePiece model: more tokens, and BOS or EOS."""

from __future__ import annotations

import warnings

from dottok.convert.readers.model_folder import ModelFolder
from dottok.convert.readers.token_templates import add_bos_and_eos, token_ids
from dottok.convert.spec import AddedToken, Spec
from dottok.format.added_tokens import check_id_count

#: Classes that keep the library's ids, and whether they add BOS and EOS by default.
_PLAIN = {
    "": (False, False),
    **dict.fromkeys(("llama", "codellama", "mistral", "mixtral", "phi3", "gemma", "gemma2", "gemma3"), (True, False)),
    **dict.fromkeys(("t5", "mt5", "umt5", "speecht5"), (False, True)),
}
#: Classes that renumber the pieces or rewrite the text in Python.
_ALTERING = (
    *("albert", "bartpho", "camembert", "m2m100", "marian", "mbart", "mbart50", "nllb", "pegasus", "plbart"),
    *("seamlessm4t", "siglip", "speech2text", "speechtotext", "xglm", "xlmroberta", "xlnet"),
)


def add_wrapper(spec: Spec, folder: ModelFolder) -> None:
    if folder.family in _ALTERING:
        folder.disagree(f"the {folder.family} tokenizer of transformers does not keep this SentencePiece model's ids")
        return
    if folder.family not in _PLAIN:
        warnings.warn(f"the ids are sentencepiece's; the model's own {folder.family} class may add more", stacklevel=1)
    folder.add_listed_tokens(spec)
    if folder.whole_model:
        _add_sentinels(spec, folder.config["extra_ids"].count(100 if folder.family == "t5" else 0))
    bos, eos = _PLAIN.get(folder.family, _PLAIN[""])
    add_bos_and_eos(spec, folder, bos=bos, eos=eos or bool(folder.config["extra_ids"]))


def _add_sentinels(spec: Spec, count: int) -> None:
    """T5 counts its <extra_id_N> down from the end of the vocabulary."""
    ids = token_ids(spec)
    if "<extra_id_0>" not in ids:
        last = max(ids.values()) + count
        check_id_count(last + 1)
        spec.added_tokens += [
            AddedToken(last - number, f"<extra_id_{number}>", special=True) for number in range(count)
        ]
