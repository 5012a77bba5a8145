"""As much of cffi as `engine.wasm` uses: the layouts of structs, and pointers that free their objects."""

import weakref
from collections.abc import Callable
from types import SimpleNamespace


class Pointer:
    def __init__(self, address: int) -> None:
        self._address = address

    def __int__(self) -> int:
        return self._address


class Ffi:
    def __init__(self, structs: dict[str, tuple[list[str], int]]) -> None:
        """By a struct's name, the names of its fields and its size."""
        self._structs = structs

    def typeof(self, name: str) -> SimpleNamespace:
        return SimpleNamespace(fields=[(field, None) for field in self._structs[name][0]])

    def sizeof(self, name: str) -> int:
        return self._structs[name][1]

    def cast(self, name: str, value: int | Pointer) -> Pointer:
        return Pointer(int(value))

    def gc(self, pointer: Pointer, free: Callable[[Pointer], object]) -> Pointer:
        owner = Pointer(int(pointer))
        weakref.finalize(owner, free, pointer)
        return owner
