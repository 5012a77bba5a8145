"""Where the core runs. A backend supplies memory and makes calls; what the calls mean is not its business."""

from collections.abc import Callable, Sequence
from typing import Any, Protocol

# An address as the backend passes it to the core.
Pointer = Any

# A number, a Pointer, None for NULL, bytes or a read-only memoryview for the core to read, or a writable one to update.
Argument = Any

# Takes a text's bytes, or a cffi pointer to them, and their size. Returns the number of ids, or less than 0 on failure.
EncodeText = Callable[[Argument, int], int]

# Takes a `dottok_prepared`, a cffi array that holds a `dottok_prepared_stream`, and an id. Returns the text's size, or
# less than 0.
DecodeStep = Callable[[Pointer, Any, int], int]


class Backend(Protocol):
    """One copy of the core, with its memory. Every method that takes memory may raise MemoryError."""

    # Whether threads can share it. If not, each needs a backend of its own.
    shared: bool
    pointer_size: int

    def has(self, name: str) -> bool:
        """Whether the core was built with this function."""

    def hold(self, data: bytes) -> Pointer:
        """`data`, where the core can read it for as long as the pointer is kept."""

    def allocate(self, size: int, *, dense: bool) -> Pointer:
        """Memory that lasts for as long as the pointer is kept. It is dense if nearly all of it will be used."""

    def view(self, pointer: Pointer, size: int) -> memoryview:
        """What `allocate` gave, for the host to read and write."""

    def borrow(self, size: int) -> Pointer:
        """Memory that lasts until the next `borrow` or `reclaim`."""

    def reclaim(self) -> bool:
        """Takes back what was borrowed, and says whether this backend is worth keeping."""

    def pointer(self, address: int) -> Pointer:
        """The pointer that the core wrote as this number."""

    def read(self, pointer: Pointer, size: int | None = None) -> bytes:
        """That many bytes, or those before the first NUL."""

    def invoke(self, name: str, *arguments: Argument) -> Any:
        """Calls a function whose arguments are all numbers and pointers."""

    def text_encoder(self, encoder: Pointer, ids: Pointer, capacity: int, size_max: int) -> Callable[[int], EncodeText]:
        """By flags, the quickest way to call `dottok_encode` on a text of up to `size_max` bytes."""

    def step_decoder(self, encoder: Pointer, output: Pointer, capacity: int) -> tuple[DecodeStep, Pointer]:
        """The quickest way to call `dottok_decode_prepared`, and its first argument. `capacity` counts words.

        In a core without that function, each call fails.
        """

    def call(
        self, name: str, arguments: Sequence[Argument], output: memoryview | None = None, item_size: int = 1
    ) -> tuple[Any, int]:
        """Calls a function that ends in `result`, after an output and its capacity if there is one.

        Returns the function's value and `result`.
        """
