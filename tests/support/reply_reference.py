"""The reply parser of `transformers`, with the three descriptions of families that it ships."""

import ast
from functools import cache
from pathlib import Path

import transformers


@cache
def response_template(model_type):
    """Read from the source, since importing that module starts on a whole server."""
    source = (Path(transformers.__file__).parent / "cli/serving/utils.py").read_text("utf-8")
    assignments = (node for node in ast.parse(source).body if isinstance(node, ast.Assign))
    table = next(node.value for node in assignments if ast.unparse(node.targets[0]) == "_RESPONSE_TEMPLATE_FALLBACKS")
    return next(template for types, template in ast.literal_eval(table).items() if model_type in types)
