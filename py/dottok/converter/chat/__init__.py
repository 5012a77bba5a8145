"""Chat templates to the program that the core runs: docs/chat-format.md."""

from dottok.converter.chat.compiler import Compiled, check_source, compile_templates
from dottok.converter.chat.sections import add_program, write_program

__all__ = ["Compiled", "add_program", "check_source", "compile_templates", "write_program"]
