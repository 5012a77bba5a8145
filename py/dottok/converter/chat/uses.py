"""What a template uses anywhere that changes how the rest of it is compiled, so that other templates don't pay."""

from __future__ import annotations

import re
from typing import NamedTuple

from jinja2 import nodes


class Uses(NamedTuple):
    #: A string can become safe.
    markup: bool = False
    #: A `%` may have on its left a format that is known only at run time.
    loose_formats: bool = False
    groups: bool = False
    joiners: bool = False
    cyclers: bool = False

    @classmethod
    def of(cls, tree: nodes.Template) -> Uses:
        # `map` names a filter by a string.
        filters = {node.name for node in tree.find_all(nodes.Filter)}
        filters |= {node.value for node in tree.find_all(nodes.Const)}
        names = {node.name for node in tree.find_all(nodes.Name)}
        return cls(
            markup=bool(filters & {"safe", "escape", "e", "forceescape"}),
            loose_formats=_has_loose_formats(tree),
            groups="groupby" in filters,
            joiners="joiner" in names,
            cyclers="cycler" in names,
        )


def _has_loose_formats(tree: nodes.Template) -> bool:
    """Whether a string that looks like a printf format stands anywhere but in the place where it is used."""
    used: list[nodes.Node | None] = [node.left for node in tree.find_all(nodes.Mod)]
    used += [node.node for node in tree.find_all(nodes.Filter) if node.name == "format"]
    for call in tree.find_all(nodes.Call):
        used += call.args if isinstance(call.node, nodes.Name) and call.node.name == "strftime_now" else []
    places = set(map(id, used))
    texts = [node.value for node in tree.find_all(nodes.Const) if id(node) not in places]
    texts += [node.data for block in tree.find_all(nodes.AssignBlock) for node in block.find_all(nodes.TemplateData)]
    return any(isinstance(text, str) and re.search("%[sdr]", text) for text in texts)
