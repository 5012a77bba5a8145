"""Fuzzes the core: a small file is changed in ways that respect its structure, then opened and used."""

import random
import warnings
from functools import cache

from dottok import TokError
from dottok.format import STEP_SIZE, U32_MAX, Container, Field, Kind, Section, with_checksum
from fuzzing.abi_calls import OK, Caller, OutOfMemory
from fuzzing.documents import valid_document
from fuzzing.machines import NativeMachine, WasmMachine
from support.documents import convert_document
from support.small_files import DECODERS, MODELS, REWRITES, SPLITS, in_version_2, small_file

_NUMBERS = [0, 1, 2, 3, 4, 0x7F, 0x80, 0xC3, 0xE4, 0xF0, 0xFF, 256, 512, 4096, 0xD800, 0xFFFF, 0x10000, 0x110000]
_NUMBERS += [2**21 - 1, 2**21, 0x7F7FFFFF, 2**31 - 1, 2**31, 0xFF7FFFFF, U32_MAX]
_STEP_LISTS = (Kind.NORMALIZER, Kind.PRE_TOKENIZER, Kind.DECODER)


@cache
def _converted(seed):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        try:
            return convert_document(valid_document(seed))
        except TokError:
            return small_file().to_bytes()


def random_file(rng):
    """Most are made of small parts, which is quick. Some come from the converter, with its real tables."""
    if rng.random() < 0.05:
        return Container.from_bytes(_converted(rng.randrange(100)))
    rewrites, splits = list(REWRITES.values()), list(SPLITS.values())
    file = small_file(
        rng.choice(list(MODELS)),
        rng.choices(rewrites, k=rng.choice([0, 0, 1, 1, 2, 3])),
        rng.choices(splits * 3 + rewrites, k=rng.choice([0, 1, 1, 1, 2, 3])),
        rng.choice(list(DECODERS.values())),
    )
    return in_version_2(file) if rng.random() < 0.3 else file


def _other_number(rng, numbers, old):
    nearby = old + rng.choice([-2, -1, 1, 2])
    flipped = old ^ 1 << rng.randrange(rng.choice([8, 8, 21, 32]))
    return rng.choice([rng.choice(_NUMBERS), rng.choice(numbers), rng.choice(numbers), nearby, flipped]) & U32_MAX


def _pick(rng, file, kinds=None):
    """A section's numbers, to change in place."""
    section = rng.choice(
        [s for s in file.sections if len(s.numbers) and (not kinds or s.kind in kinds)] or file.sections
    )
    section.numbers = list(section.numbers) or [0]
    return section.numbers


def change_number(rng, file, kinds=None):
    numbers = _pick(rng, file, kinds)
    index = rng.randrange(min(len(numbers), rng.choice([16, len(numbers)])))
    numbers[index] = _other_number(rng, numbers, numbers[index])


def change_table(rng, file):
    change_number(rng, file, [Kind.TABLE])


def move_amount(rng, file):
    """Keeps the sum, which sizes and lengths need."""
    numbers = _pick(rng, file, [Kind.TABLE, Kind.TOKEN_SIZES, Kind.SORTED_SIZES, Kind.ADDED_SIZES])
    source, target = (rng.randrange(min(len(numbers), 24)) for _ in range(2))
    amount = rng.choice([min(1, numbers[source]), numbers[source]])
    numbers[source] -= amount
    numbers[target] += amount


def change_byte(rng, file):
    """Texts stop being UTF-8, and tokens become equal."""
    section = rng.choice([s for s in file.sections if isinstance(s.numbers, bytes) and s.numbers] or file.sections)
    if isinstance(section.numbers, bytes) and section.numbers:
        data = bytearray(section.numbers)
        data[rng.randrange(min(len(data), 48))] = rng.choice([*b"ab \0\x80\xbf\xc3\xe4\xed\xf0\xf8\xff"])
        section.numbers = bytes(data)


def resize(rng, file):
    numbers = _pick(rng, file)
    start = rng.randrange(len(numbers))
    span = slice(start, start + rng.choice([1, 2, STEP_SIZE, len(numbers)]))
    numbers[span] = numbers[span] * rng.choice([0, 0, 0, 2, 2, 9, 42])


def change_model(rng, file):
    """The model is told things that are not true of its tokens."""
    record = _pick(rng, file, [Kind.MODEL])
    field, bound = rng.choice(
        [(Field.KIND, 6), (Field.ALPHABET, 3), (Field.FLAGS, 128), (Field.FLAGS, 128), (Field.UNKNOWN, 20)]
    )
    record[field % len(record)] = rng.randrange(bound)


def change_step(rng, file):
    """Often a step gets another step's table."""
    numbers = _pick(rng, file, _STEP_LISTS)
    index = rng.randrange(0, len(numbers), STEP_SIZE) + rng.randrange(6)
    references = [number for number, section in enumerate(file.sections, 1) if section.kind == Kind.TABLE]
    numbers[index % len(numbers)] = rng.choice([rng.randrange(5), rng.choice(references or [0]), rng.choice(_NUMBERS)])


def change_merge(rng, file):
    """The text size is kept, as a careful forger would keep it."""
    numbers = _pick(rng, file, [Kind.MERGE_LEFTS, Kind.MERGE_RIGHTS])
    first, second = rng.randrange(len(numbers)), rng.randrange(len(numbers))
    numbers[first], numbers[second] = numbers[second], numbers[first]
    if rng.random() < 0.5:
        for kind in (Kind.MERGE_LEFTS, Kind.MERGE_RIGHTS):
            file[kind] = [*file[kind], rng.choice(numbers)]
        file[Kind.MERGE_RUNS] = [*file[Kind.MERGE_RUNS], -rng.randrange(1, 16), 1]
        file[Kind.MERGE_RANKS] = [*file[Kind.MERGE_RANKS], 3] if file[Kind.MERGE_RANKS] else []


def change_section(rng, file):
    section = rng.choice(file.sections)
    match rng.randrange(4):
        case 0:
            section.kind = rng.randrange(len(Kind) + 2)
        case 1:
            section.numbers = b""
        case 2:
            file.sections.append(Section(rng.choice(list(Kind)), rng.choice(file.sections).numbers))
        case _:
            kind = rng.choice(list(Kind)[2:])
            file[kind] = small_file(rng.choice(list(MODELS)))[kind]


_MUTATIONS = [change_number, change_table, move_amount, change_byte, change_model, change_step] * 2
_MUTATIONS += [resize, change_merge, change_section]


def make_case(number):
    rng = random.Random(number)
    file = random_file(rng)
    for mutate in rng.choices(_MUTATIONS, k=rng.choice([1, 1, 1, 2, 2, 4])):
        mutate(rng, file)
    data = bytearray(file.to_bytes())
    if rng.random() < 0.1:
        data[rng.randrange(rng.choice([16 + 16 * len(file.sections), len(data)]))] ^= 1 << rng.randrange(8)
    return with_checksum(data)


@cache
def _machines(build):
    """WASM goes first, because its traps say where they happened."""
    return WasmMachine(build / "bin" / "dottok.wasm"), NativeMachine(next((build / "lib").glob("libdottok.*")))


def run_case(number, build):
    data = make_case(number)
    callers = [Caller(machine, random.Random(number)) for machine in _machines(build)]
    try:
        for caller in callers:
            if (status := caller.open(data)) == OK:
                caller.exercise()
    except OutOfMemory:
        return "out of memory"
    for wasm, native in zip(*(caller.transcript for caller in callers), strict=True):
        assert native == wasm, f"native gives {native!r:.300}, and WASM {wasm!r:.300}"
    return "opened" if status == OK else "refused"
