"""The core behind one interface of plain addresses, natively and as WASM, set up so that a fault can't go unseen."""

import ctypes
import mmap
import os
import re

import wasmtime

#: A file or a call that wants more is counted as out of memory.
BLOCK_SIZE_MAX = 48 << 20
_FILLED_SIZE_MAX = 256 << 10


class NativeMachine:
    """Each block ends just before a page that may not be touched, so one byte too far is a crash."""

    word_size = ctypes.sizeof(ctypes.c_size_t)
    filler = 0xA5

    def __init__(self, path):
        self._library = ctypes.CDLL(str(path))
        self._regions = {}

    def allocate(self, name, size):
        """Memory with junk in it. It replaces the last block of that name."""
        if name not in self._regions:
            region = mmap.mmap(-1, BLOCK_SIZE_MAX + mmap.PAGESIZE, flags=mmap.MAP_PRIVATE)
            end = ctypes.addressof(ctypes.c_char.from_buffer(region)) + BLOCK_SIZE_MAX
            assert ctypes.CDLL(None).mprotect(ctypes.c_void_p(end), ctypes.c_size_t(mmap.PAGESIZE), 0) == 0
            self._regions[name] = region, end
        address = self._regions[name][1] - size
        ctypes.memset(address, self.filler, min(size, _FILLED_SIZE_MAX))
        return address

    def write(self, address, data):
        ctypes.memmove(address, data, len(data))

    def read(self, address, size):
        return ctypes.string_at(address, size)

    def call(self, name, *arguments):
        function = getattr(self._library, name)
        if function.argtypes is None:
            function.argtypes = [ctypes.c_size_t] * len(arguments)
            function.restype = (
                ctypes.c_size_t if name in ("dottok_encoder_init", "dottok_metadata") else ctypes.c_uint32
            )
        return function(*arguments)


class WasmMachine:
    """Sizes have 32 bits here and the junk differs, so a result that depends on either won't match the native one."""

    word_size = 4
    filler = 0x3C

    def __init__(self, path):
        os.environ["WASMTIME_BACKTRACE_DETAILS"] = "1"
        self._engine = wasmtime.Engine()
        self._module = wasmtime.Module.from_file(self._engine, str(path))
        self._instantiate()

    def _instantiate(self):
        self._store = wasmtime.Store(self._engine)
        self._exports = wasmtime.Instance(self._store, self._module, []).exports(self._store)
        self._memory = self._exports["memory"]
        self._ends = {}

    def allocate(self, name, size):
        if name not in self._ends:
            self._memory.grow(self._store, (BLOCK_SIZE_MAX >> 16) + 1)
            self._view = memoryview(self._memory.get_buffer_ptr(self._store)).cast("B")
            self._ends[name] = len(self._view)
        address = self._ends[name] - size
        self.write(address, bytes([self.filler]) * min(size, _FILLED_SIZE_MAX))
        return address

    def write(self, address, data):
        self._view[address : address + len(data)] = data

    def read(self, address, size):
        return bytes(self._view[address : address + size])

    def call(self, name, *arguments):
        signed = (argument - (argument >> 31 << 32) for argument in arguments)
        try:
            return (self._exports[name](self._store, *signed) or 0) & 0xFFFFFFFF
        except (wasmtime.Trap, wasmtime.WasmtimeError) as trap:
            self._instantiate()  # A trap leaves the stack pointer where it was.
            places = re.findall(r"zig/([\w/]+\.zig:\d+)", str(trap))
            raise AssertionError(f"{name} traps at {' < '.join(places[:5]) or trap}") from None
