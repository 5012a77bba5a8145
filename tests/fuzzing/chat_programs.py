"""Damaged chat programs, programs of random instructions, and damaged value trees, natively and as WASM."""

import random
import struct
from functools import cache, lru_cache

from dottok.calls.chat.value_tree import tree_bytes
from dottok.converter.chat import compile_templates
from dottok.converter.chat.assembly import Function, Program
from dottok.converter.chat.instructions import TABLES, Op
from dottok.converter.chat.unicode import unicode_section
from dottok.format import AddedFlag, Container, Kind
from dottok.lib import abi
from fuzzing.machines import BLOCK_SIZE_MAX, NativeMachine, WasmMachine
from support.random_templates import STRINGS, random_case, random_value

#: Compiling takes far longer than rendering, so this many cases share a template.
CASES_PER_TEMPLATE = 20
MARKER = b"<|user|>"
#: Two markers of replies, and no features or shaping.
FACTS = b"\x01{}\xff\x08<a>\xff<b>\xff\x01<\x00"
#: The two machines' values differ in size, so one may meet a limit that the other doesn't.
_SIZE_DEPENDENT = (abi.MEMORY_TOO_SMALL, abi.LIMIT_CHAT)


@cache
def _machines(build):
    return NativeMachine(next(build.glob("lib/libdottok.*"))), WasmMachine(build / "bin/dottok.wasm")


@lru_cache(maxsize=1)
def _compiled(number):
    source, messages, options, variables = random_case(number)
    source += "{% for m in messages %}<|{{ m.role }}|>{{ m.content }}{% endfor %}"
    source += "{% generation %}{{ tools is none }}{% endgeneration %}"
    return compile_templates({"default": source}, {"bos_token": "<s>"}), messages, options, variables


@cache
def _all_tables():
    return unicode_section(TABLES)


def _damaged(rng, data):
    data = bytearray(data)
    for _ in range(rng.choice([1, 1, 1, 2, 5])):
        at, size = rng.randrange(len(data) or 1), rng.choice([1, 1, 1, 1, 2, 4, 9])
        other = rng.randrange(len(data) or 1)
        small = bytes(rng.randrange(len(Op)) for _ in range(size))
        data[at : at + size] = rng.choice([small, small, rng.randbytes(size), b"\xff" * size, data[other:][:size], b""])
    return bytes(data)


def _random_program(rng):
    """Well formed, and with values of every kind on the stack, so that each instruction meets each kind."""
    program = Program.of_templates(["default"])
    texts = ["messages", "s", "l", "d", "v", "f", "a b", "index", *rng.sample(STRINGS, 4)]
    functions = [*program.functions, Function(program, 2), Function(program, rng.randrange(3))]
    for function in functions:
        function.slot_count += 3
        for _ in range(rng.randint(1, 6)):
            for _ in range(rng.randint(1, 6)):
                function.add_text(rng.choice(texts), rng.choice([Op.TEXT, Op.VARIABLE]))
                if rng.random() < 0.4:
                    function.add(rng.choice([Op.INTEGER, Op.CONSTANT, Op.LOAD, Op.MAPPING, Op.LIST]), rng.randrange(3))
            for op in rng.choices(list(Op), k=rng.randint(1, 2)):
                function.add(
                    op, rng.randrange(3) if op in (Op.CHANGE_CASE, Op.LOOK_UP) else rng.choice([0, 1, 2, 3, 5])
                )
            function.add(rng.choice([Op.EMIT, Op.DUPLICATE, Op.STORE, Op.POP]), rng.randrange(3))
        function.add(Op.CONSTANT, "none")
        function.add(Op.RETURN)
    return program.to_bytes()


def _case(number):
    rng = random.Random(number)
    compiled, messages, options, variables = _compiled(number // CASES_PER_TEMPLATE)
    program, unicode = compiled.program, compiled.unicode
    target = rng.choice(
        ["program", "program", "instructions", "instructions", "tree", "values", "unicode", "file", "facts"]
    )
    request = {"messages": messages, "variables": variables, "now": [2024, 2, 29, 23, 0, 0], **options}
    request[rng.choice(["continue_final_message", *["return_assistant_tokens_mask"] * 4])] = True
    if target == "values":
        request["messages"] = [
            *messages,
            {"role": rng.choice(["use", "user|><|user", 5]), "content": random_value(rng)},
        ]
        request["variables"] = {name: random_value(rng, 3) for name in variables}
    elif target == "facts":
        request["messages"] = [
            *messages,
            {"role": "assistant", "content": "<a><<a>é<b>", "reasoning": random_value(rng)},
        ]
    elif target == "instructions":
        program, unicode = _random_program(rng), _all_tables()
    file = Container()
    file[Kind.ADDED_FLAGS], file[Kind.ADDED_SIZES], file[Kind.ADDED_BYTES] = [AddedFlag.CONTROL], [8, 0, 0], MARKER
    file[Kind.CHAT_UNICODE] = _damaged(rng, unicode) if target == "unicode" else unicode
    file[Kind.CHAT_PROGRAM] = _damaged(rng, program) if target == "program" else program
    file[Kind.CHAT_FACTS] = _damaged(rng, FACTS) if target == "facts" else FACTS
    data, tree = file.to_bytes(), tree_bytes(request)
    if target == "file":
        data = _damaged(rng, data[:280]) + data[280:]
    return data, _damaged(rng, tree) if target == "tree" else tree, rng.choice([0, 66_000, 67_000, 70_000])


def _render(machine, file, tree, capacity):
    """The status, the text or message, the parts and the spans."""

    def placed(name, data):
        machine.write(address := machine.allocate(name, len(data)), data)
        return address, len(data)

    def words(address, count):
        return struct.unpack(
            f"<{count}{'Q' if machine.word_size == 8 else 'I'}", machine.read(address, count * machine.word_size)
        )

    inputs = (*placed("file", file), *placed("tree", tree))
    prompt, result = machine.allocate("prompt", 6 * machine.word_size), machine.allocate("result", machine.word_size)
    while True:
        memory = machine.allocate("memory", capacity)
        status = machine.call("dottok_chat_render", *inputs, prompt, memory, capacity, result)
        [wanted] = words(result, 1)
        if status != abi.MEMORY_TOO_SMALL or wanted > BLOCK_SIZE_MAX:
            break
        assert wanted > capacity, "it asks for no more memory than it had"
        capacity = wanted
    text, size, parts, part_count, spans, span_count = words(prompt, 6)
    blocks = [(text, size), (parts, 16 * part_count), (spans, 8 * span_count)]
    assert all(not size or memory <= at <= memory + capacity - size for at, size in blocks), (
        "it lies outside the memory"
    )
    assert machine.read(inputs[0], len(file)) == file and machine.read(inputs[2], len(tree)) == tree
    return status, *(machine.read(at, size) if size else b"" for at, size in blocks)


def run_case(number, build):
    case = _case(number)
    native, wasm = (_render(machine, *case) for machine in _machines(build))
    status, text, parts, spans = native
    if status not in _SIZE_DEPENDENT and wasm[0] not in _SIZE_DEPENDENT:
        assert native == wasm, f"native gives {native!r:.300} and WASM {wasm!r:.300}"
    if status != abi.OK:
        assert status == abi.MEMORY_TOO_SMALL or (text.decode() and b"\n" not in text), "a refusal has no message"
        return "refused"
    assert sum(size for _, size, _, _ in struct.iter_unpack("<4I", parts)) == len(text)
    assert all(start <= end <= len(text) for start, end in struct.iter_unpack("<2I", spans))
    return "rendered"
