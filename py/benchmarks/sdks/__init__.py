"""The SDKs beside the C call. Run `python py/benchmarks/sdks --help`.

Each language is the module of its name, whose `prepare(folder)` builds a worker there and returns its command. The
worker gets the path of a `.tok`, and of files of UTF-8 documents that each end in NUL. It reads them all into the
language's own types, and then answers each line of its input with a line of two numbers:

    open        the nanoseconds to open the `.tok` from bytes, and 0
    encode N    the nanoseconds to encode each document of file N once, in a fresh tokenizer, and the number of ids
"""

from pathlib import Path

FOLDER = Path(__file__).resolve().parent
MODEL = "llama3"
