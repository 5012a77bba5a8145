"""Opens a file and makes every call of dottok.h on it, with buffers that are only just large enough."""

import struct

from fuzzing.machines import BLOCK_SIZE_MAX

OK, OUTPUT_TOO_SMALL, MEMORY_TOO_SMALL = 0, 1, 2
NONE = 0xFFFFFFFF
ENCODER_SIZE_MIN = 327_680
VOCAB_SIZE = 64
SKIP_SPECIAL_TOKENS, SKIP_UNKNOWN_IDS, FLUSH = 32, 64, 128
NO_PREFIX_SPACE, KEEP_END, PAIRS, GOES_ON = 1 << 11, 1 << 12, 1 << 13, 1 << 31
_ATTEMPTS_MAX = 200

_FRAGMENTS = [
    *"aaabbb   \n\r\tAe1²!…/é中▁각😀\u0301\u0323\u1100\u1161\u3000\u0120\0\ufffd\U0010ffff",
    *["ab", "abab", " ab", "ba", " ba ", "'s", "'LL", "111", "<s>", "<s>a", "<pad>", "<unk>", "<0xC3>", "##a", "</w>"],
]


class OutOfMemory(Exception):
    pass


def random_text(rng):
    parts = rng.choices(_FRAGMENTS, k=rng.choice([0, 1, 2, 4, 8, 16, 40]))
    if parts and rng.random() < 0.2:
        parts[rng.randrange(len(parts))] *= (
            70_000 if rng.random() < 0.003 else rng.choice([17, 33, 70, 300, 1100, 4200])
        )
    data = "".join(parts).encode()
    return data[: rng.randint(0, len(data))] if rng.random() < 0.03 else data


def words(numbers):
    return struct.pack(f"<{len(numbers)}I", *numbers)


class Caller:
    """`transcript` has each call's outcome, which must not depend on the machine."""

    def __init__(self, machine, rng):
        self.machine, self.rng = machine, rng
        self.transcript = []
        self.encoder = self.vocab_size = 0

    def allocate(self, name, size):
        if size > BLOCK_SIZE_MAX:
            raise OutOfMemory
        return self.machine.allocate(name, size)

    def place(self, name, data):
        address = self.allocate(name, len(data))
        self.machine.write(address, data)
        return address

    def word_at(self, address):
        return int.from_bytes(self.machine.read(address, self.machine.word_size), "little")

    def open(self, data):
        """The status."""
        machine = self.machine
        file = self.place("file", data)
        handle, result = self.allocate("handle", machine.word_size), self.allocate("result", machine.word_size)
        status = machine.call("dottok_open", file, len(data), handle, 0, 0, result)
        if status == MEMORY_TOO_SMALL:
            size = self.word_at(result)
            status = machine.call("dottok_open", file, len(data), handle, self.allocate("tables", size), size, result)
        assert status != MEMORY_TOO_SMALL, "dottok_open wants more memory than it asked for"
        self.transcript.append(("open", status))
        if status == OK:
            tokenizer = self.word_at(handle)
            size = ENCODER_SIZE_MIN + self.rng.choice([0, 0, 1, 100_000])
            self.encoder = machine.call("dottok_encoder_init", tokenizer, self.allocate("encoder", size), size)
            self.vocab_size = machine.call("dottok_get", tokenizer, VOCAB_SIZE)
            metadata = machine.read(machine.call("dottok_metadata", tokenizer, result), self.word_at(result))
            settings = [
                machine.call("dottok_get", tokenizer, self.rng.choice([*range(16), 65, NONE])) for _ in range(2)
            ]
            self.transcript.append(("get", metadata, settings))
        return status

    def call(self, name, *arguments, item_size=0):
        """The output, or the result if there is no output, or None after an error. Bytes are passed by address."""
        machine = self.machine
        placed = [
            self.place(f"argument {index}", value) if isinstance(value, bytes) else value
            for index, value in enumerate(arguments)
        ]
        result = self.allocate("result", machine.word_size)
        capacity = self.rng.choice([0, 1, 5, 4000])
        if self.rng.random() < 0.3:
            size = self.rng.choice([0, 1, 200, 1000])
            machine.call("dottok_encoder_set_scratch", self.encoder, self.allocate("scratch", size), size)
        for _ in range(_ATTEMPTS_MAX):
            output = [self.allocate("output", capacity * item_size), capacity] if item_size else []
            status = machine.call(f"dottok_{name}", self.encoder, *placed, *output, result)
            answer = self.word_at(result)
            if status == OUTPUT_TOO_SMALL:
                assert answer > capacity, f"{name} asks for no more output than it has"
                capacity = answer
            elif status == MEMORY_TOO_SMALL:
                machine.call("dottok_encoder_set_scratch", self.encoder, self.allocate("scratch", answer), answer)
            else:
                break
        else:
            raise AssertionError(f"{name} never has enough memory")
        if status == OK and item_size:
            assert answer <= capacity, f"{name} claims more output than there is room for"
            answer = machine.read(output[0], answer * item_size)
        self.transcript.append((name, status, answer if status == OK else None))
        return answer if status == OK else None

    def ids(self, data, stride=1):
        ids = list(struct.unpack(f"<{len(data or b'') // 4}I", data or b""))[::stride]
        assert all(id < self.vocab_size for id in ids), "an id is outside the vocabulary"
        return ids

    def exercise(self):
        ids = self.encode()
        self.shape_inputs()
        self.build_prompts(ids)
        self.decode(ids)
        self.decode([self.random_id() for _ in range(self.rng.choice([1, 3, 12, 40]))])
        self.look_inside()

    def random_id(self):
        rng = self.rng
        return rng.choice(
            [rng.randrange(self.vocab_size + 1), rng.randrange(24), max(0, self.vocab_size - rng.randrange(12))]
        )

    def encode(self):
        rng = self.rng
        text, pair = random_text(rng), random_text(rng)
        flags, unit = rng.randrange(4), rng.choice([0, 4, 8])
        ids = self.call("encode", text, len(text), flags, item_size=4)
        assert self.encode_prepared(text, flags, ids) in (None, ids), "encode_prepared differs from encode"
        self.ids(self.call("encode_pair", text, len(text), pair, len(pair), flags, item_size=4))
        self.ids(self.call("encode_offsets", text, len(text), pair, len(pair), flags | unit, item_size=12), stride=3)
        ends = words([len(pair), len(pair), len(pair + text)])
        self.ids(self.call("encode_batch", pair + text, ends, 3, flags, bytes(12), item_size=4))
        self.ids(self.call("encode", text, len(text), flags | rng.choice([256, 512, 1024]), item_size=4))
        del self.transcript[-1]  # Only native libraries take other forms of text, so there is nothing to compare.
        more = flags | rng.choice([0, 16])
        self.call("count", text, len(text), more, rng.choice([0, 3, 20, NONE]))
        kept = self.call("truncate", text, len(text), more | unit, rng.choice([0, 1, 3, 20, NONE]))
        end = self.call("truncate", text, len(text), more | unit | KEEP_END, rng.choice([0, 1, 3, 20, NONE]))
        assert max(kept or 0, end or 0) <= len(text), "truncate keeps more than the text"
        self.ids(self.call("encode", text, len(text), flags | NO_PREFIX_SPACE, item_size=4))
        self.call("last_restart", text, len(text))
        short, budget = text[:3000], rng.choice([0, 3, 5, 20, NONE])
        self.call("chunks", short, len(short), flags | unit, budget, rng.choice([0, 0, 1, 9]), item_size=8)
        return self.ids(ids)[:300]

    def encode_prepared(self, text, flags, expected):
        """The ids, or None if it lacks memory or `encode` has failed."""
        machine, capacity = self.machine, len(expected or b"") // 4
        output = self.allocate("output", 4 * capacity)
        fields = (self.encoder, output, capacity, flags)
        prepared = self.place("prepared", b"".join(field.to_bytes(machine.word_size, "little") for field in fields))
        count = machine.call("dottok_encode_prepared", prepared, self.place("text", text), len(text))
        return machine.read(output, 4 * count) if count == capacity and expected is not None else None

    def shape_inputs(self):
        rng = self.rng
        first, second = random_text(rng)[:200], random_text(rng)[:200]
        options = [
            *(rng.randrange(bound) for bound in (2, 4, 5)),
            rng.choice([0, 1, 4, 9, 30]),
            rng.choice([0, 0, 1, 5]),
            *(rng.randrange(bound) for bound in (3, 3, 4, 2, 2, 30, 2)),
        ]
        if rng.random() < 0.05:
            options[rng.randrange(len(options))] = rng.choice([7, 2**31, NONE])
        ends = words([end | GOES_ON * (rng.random() < 0.2) for end in (len(first), len(first + second))])
        flags = rng.randrange(4) | rng.choice([0, 4, 8]) | rng.choice([0, rng.randrange(16)]) * 2 * PAIRS
        self.call("model_inputs", first + second, ends, 2, flags, words([*options, 0, 0]), item_size=8)
        flags |= rng.choice([0, PAIRS])
        self.ids(self.call("encode_truncated", first + second, ends, 2, flags, options[3], bytes(8), item_size=4))

    def build_prompts(self, ids):
        rng = self.rng
        texts, parts = b"", []
        for _ in range(rng.randrange(5)):
            kind = rng.randrange(3)
            text = b"" if kind == 2 else random_text(rng)
            texts += text
            parts += [kind, rng.randrange(4) if kind == 2 else len(text), self.random_id(), 0]
        self.ids(self.call("encode_parts", texts, words(parts), len(parts) // 4, item_size=4))
        unit = rng.choice([0, 4, 8])
        self.ids(self.call("encode_parts_offsets", texts, words(parts), len(parts) // 4, unit, item_size=12), stride=3)
        repeats = [rng.randrange(4) for _ in range(rng.randrange(4))]
        media = words([rng.choice([0, *ids]), 0, 0])
        self.call("expand_media", words(ids), len(ids), words(repeats), len(repeats), media, item_size=4)

    def decode(self, ids):
        rng = self.rng
        flags = rng.choice([0, SKIP_SPECIAL_TOKENS]) | rng.choice([0, SKIP_UNKNOWN_IDS, SKIP_UNKNOWN_IDS])
        outputs = [self.call("decode", words(ids), len(ids), flags, item_size=1)]
        stream = self.place("stream", bytes(4 * 320))
        cuts = [0, *sorted(rng.randint(0, len(ids)) for _ in range(2)), len(ids)]
        for index in range(3):
            chunk = ids[cuts[index] : cuts[index + 1]]
            flags |= FLUSH * (index == 2)
            outputs.append(self.call("decode_stream", stream, words(chunk), len(chunk), flags, item_size=1))
        # Only the last words of a stream, which say what it holds of a stop string, are made up.
        stream = self.place("stream", bytes(4 * 317) + words([rng.choice([0, 0, 2, NONE]) for _ in range(2)] + [0]))
        first, second = random_text(rng)[:3], random_text(rng)[:9]
        stops = (first + second, words([len(first), len(first + second)]), 2, words([self.random_id()]), 1)
        for chunk in (ids[: cuts[1]], ids[cuts[1] :]):
            self.call("decode_until", stream, words(chunk), len(chunk), rng.choice([0, FLUSH]), *stops, item_size=1)
        for output in outputs:
            (output or b"").decode()  # Hosts rely on valid UTF-8.

    def look_inside(self):
        rng = self.rng
        self.call("token_ids", rng.choice([0, 1, 2, 3, 16, NONE]), item_size=4)
        count = rng.choice([0, 1, 8])
        self.call("token_bytes", rng.choice([self.random_id(), NONE]), count, bytes(4 * count), item_size=1)
        name = self.call("id_to_token", self.random_id(), item_size=1) or random_text(rng)
        self.call("token_to_id", name, len(name))
        text = random_text(rng)
        self.call("normalize", text, len(text), item_size=1)
