"""From the Spec's components to the format's steps."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace

from dottok.converter import regex, spec, unicode
from dottok.converter.passes import steps
from dottok.converter.passes.steps import Step
from dottok.converter.unicode.classes import ALONE, DROPPED, RUN
from dottok.errors import TokError
from dottok.format import Behavior, Op, Scope
from dottok.format.tables import Automaton, CharTable, CodePointSet

_CHAR_MAPS: dict[str, Callable[[], unicode.CharMap]] = {
    "lowercase": unicode.lowercase,
    "strip_accents": unicode.strip_accents,
    "nmt": unicode.nmt,
    "bert_clean": lambda: unicode.bert_clean(True, False),
    "bert_cjk": lambda: unicode.bert_clean(False, True),
    "bert_accents": unicode.bert_strip_marks,
}
_CHAR_SETS: dict[str, Callable[[], CodePointSet]] = {
    "whitespace": unicode.whitespace,
    "punctuation": unicode.punctuation,
    "numeric": unicode.numeric,
}
_PLAIN_STEPS: dict[type, Step] = {
    spec.BytesToChars: steps.BytesToChars(),
    spec.CharsToBytes: steps.CharsToBytes(),
    spec.DropRepeats: steps.DropRepeats(),
    spec.Fuse: steps.Fuse(),
}
_MERGING = (Behavior.MERGED_WITH_PREVIOUS, Behavior.MERGED_WITH_NEXT)
_DEEPSEEK_SPLITS = 3


def lower_encoder(components: Sequence[spec.PreTokenizer]) -> list[Step]:
    """The steps of a normalizer or a pre-tokenizer."""
    lowered: list[Step] = []
    index = 0
    while index < len(components):
        scanner = _deepseek_scanner(components[index : index + _DEEPSEEK_SPLITS])
        lowered.append(scanner or _lower(components[index]))
        index += _DEEPSEEK_SPLITS if scanner else 1
    return lowered


def check_insertions(encoder: Sequence[Step]) -> None:
    """Text that stands before the first character has no offsets in the reference, and its next rewrite doubles it."""
    for index, step in enumerate(encoder):
        inserts = isinstance(step, steps.Replace) and step.inserts_at_start()
        if inserts and any(later.rewrites_all for later in encoder[index + 1 :]):
            raise TokError(
                "normalizer: a Replace that can match nothing at the start of the text is not supported before a "
                "normalizer other than Replace and Prepend, or before ByteLevel; use Prepend instead"
            )


def lower_decoder(components: Sequence[spec.Decoder]) -> list[Step]:
    lowered = [*map(_lower, components), steps.Fuse()]
    fuse = lowered.index(steps.Fuse())
    # After Fuse there is one token, which is the first and the last.
    after = [
        replace(step, scope=Scope.ALL)
        for step in lowered[fuse:]
        if step.op not in (Op.FUSE, Op.DROP_REPEATS) and step.scope not in (Scope.NOT_FIRST, Scope.NOT_LAST)
    ]
    problem = _decoder_problem(lowered[:fuse], after)
    if problem:
        raise TokError(f"decoder: {problem} is not supported; reorder or remove those decoders")
    return lowered[: fuse + 1] + after


def _decoder_problem(before_fuse: list[Step], after_fuse: list[Step]) -> str | None:
    ops = [step.op for step in before_fuse]
    if any(step.op not in (Op.REPLACE, Op.STRIP) for step in after_fuse):
        return "ByteLevel or ByteFallback after Fuse or ByteLevel"
    if Op.DROP_REPEATS in ops[1:]:
        return "CTC after another decoder"
    if Op.DROP_REPEATS in ops and any(step.scope or step.op == Op.BYTE_FALLBACK for step in before_fuse):
        return "CTC before Metaspace, WordPiece, BPEDecoder or ByteFallback"
    if Op.BYTE_FALLBACK in ops:
        if {Op.BYTE_FALLBACK, Op.JOIN_WORD} & set(ops[ops.index(Op.BYTE_FALLBACK) + 1 :]):
            return "WordPiece or a second ByteFallback after ByteFallback"
        if any(step.scope >= Scope.LAST for step in before_fuse):
            return "BPEDecoder together with ByteFallback"
    return None


def _lower(component: spec.PreTokenizer | spec.Decoder) -> Step:
    match component:
        case Step():
            return component
        case spec.Replace(pattern, content):
            return steps.Replace(_matcher(pattern), content)
        case spec.Prepend(text, unless_present, first_only, behind):
            return steps.Prepend(text, unless_present, first_only, behind)
        case spec.Strip(left, right, chars):
            stripped = unicode.whitespace() if chars is None else CodePointSet.of(chars)
            return steps.Strip(CharTable.from_sets([(stripped, 1)]), left, right)
        case spec.UnicodeForm(form):
            return steps.UnicodeForm(*unicode.unicode_form(form))
        case spec.MapChars(name):
            return steps.Map(*_CHAR_MAPS[name]())
        case spec.Charsmap(blob, by_grapheme, kept):
            return steps.Charsmap(*unicode.charsmap(blob, sentencepiece=not by_grapheme, kept=kept))
        case spec.Split():
            return _split(component)
        case spec.SplitChars(set_name, behavior) if behavior in _MERGING:
            return steps.Split(regex.compile_set(_CHAR_SETS[set_name]()), behavior)
        case spec.SplitChars(set_name, behavior):
            return _split_classes(_CHAR_SETS[set_name](), behavior, repeated=False, invert=False)
        case spec.SplitWords():
            return steps.SplitClasses(unicode.whitespace_classes())
        case spec.SplitScripts():
            return steps.SplitClasses(unicode.script_classes())
        case spec.FixedLength(chars_per_piece):
            return steps.FixedLength(chars_per_piece)
        case spec.JoinWord(prefix):
            return steps.JoinWord(prefix)
        case spec.ByteFallback(keep_valid):
            return steps.ByteFallback(keep_valid)
        case spec.Scoped(scope, step):
            return replace(_lower(step), scope=scope)
        case _:
            return _PLAIN_STEPS[type(component)]


def _matcher(pattern: spec.Pattern) -> str | Automaton:
    if isinstance(pattern, str):
        return pattern or regex.compile_regex("")
    return regex.literal_text(pattern.source, pattern.dialect) or regex.compile_regex(pattern.source, pattern.dialect)


def _split(split: spec.Split) -> Step:
    pattern, behavior = split.pattern, split.behavior
    # A family's regex leaves no gaps, so keeping only its matches is isolating them.
    if isinstance(pattern, spec.Regex) and (
        behavior == Behavior.ISOLATED or (behavior == Behavior.REMOVED and split.invert)
    ):
        scanner = regex.recognize(pattern.source, pattern.dialect)
        if scanner:
            return _scan(*scanner)
    if behavior not in _MERGING:
        if isinstance(pattern, spec.Regex):
            char_class = regex.char_class(pattern.source, pattern.dialect)
        else:
            char_class = (CodePointSet.of(pattern), False) if len(pattern) == 1 else None
        if char_class:
            return _split_classes(char_class[0], behavior, repeated=char_class[1], invert=split.invert)
    return steps.Split(_matcher(pattern), behavior, split.invert)


def _split_classes(members: CodePointSet, behavior: Behavior, *, repeated: bool, invert: bool) -> Step:
    inside, outside = RUN + 1 if repeated or behavior == Behavior.CONTIGUOUS else ALONE, RUN
    if behavior == Behavior.REMOVED:
        inside, outside = (inside, DROPPED) if invert else (DROPPED, outside)
    return steps.SplitClasses(CharTable.from_sets([(members, inside)], default=outside))


def _scan(family: int, digits: int, options: int) -> Step:
    return steps.Scan(family, unicode.scan_classes(family), digits, options)


def _deepseek_scanner(components: Sequence[spec.PreTokenizer]) -> Step | None:
    patterns = [
        split.pattern
        for split in components
        if isinstance(split, spec.Split)
        and split.behavior == Behavior.ISOLATED
        and isinstance(split.pattern, spec.Regex)
    ]
    if len(patterns) < _DEEPSEEK_SPLITS or len({pattern.dialect for pattern in patterns}) > 1:
        return None
    scanner = regex.recognize_deepseek([pattern.source for pattern in patterns], patterns[0].dialect)
    return _scan(*scanner) if scanner else None
