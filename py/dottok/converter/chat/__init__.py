"""Chat templates to the program that the core runs: docs/chat-format.md."""

from dottok.converter.chat.compiler import Compiled, check_source, compile_templates
from dottok.converter.chat.sections import add_program, compile_on_the_spot, write_program

__all__ = ["Compiled", "add_program", "check_source", "compile_on_the_spot", "compile_templates", "write_program"]
