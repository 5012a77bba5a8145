"""The steps of docs/format.md that read Unicode tables, run as plainly as they are written there."""

from functools import cache
from itertools import groupby


def apply_map(table, strings, text):
    def replace(char):
        value = table[ord(char)]
        return strings[value - 1].replace(b"\xff", char.encode()).decode() if value else char

    return "".join(map(replace, text))


def split_classes(table, text):
    pieces, last = [], 0
    for char in text:
        value = table[ord(char)]
        if pieces and (value == 2 or value == last > 2):
            pieces[-1] += char
        elif value not in (0, 2):
            pieces.append(char)
        last = last if value == 2 else value
    return pieces


@cache
def _entries(trie):
    return dict(trie.items())


def _decompose_hangul(char):
    if not "\uac00" <= char <= "\ud7a3":
        return char
    lead, rest = divmod(ord(char) - 0xAC00, 588)
    return chr(0x1100 + lead) + chr(0x1161 + rest // 28) + (chr(0x11A7 + rest % 28) if rest % 28 else "")


def _compose_hangul(first, second):
    if 0x1100 <= first <= 0x1112 and 0x1161 <= second <= 0x1175:
        return 0xAC00 + (first - 0x1100) * 588 + (second - 0x1161) * 28
    if 0xAC00 <= first <= 0xD7A3 and (first - 0xAC00) % 28 == 0 and 0x11A8 <= second <= 0x11C2:
        return first + second - 0x11A7
    return None


def apply_form(form, text):
    """Like the core, it leaves alone each character that is not marked and is not followed by one that is."""
    segments = []
    for char in text:
        if segments and form.properties[ord(char)] & 256:
            segments[-1] += char
        else:
            segments.append(char)
    return "".join(_normalize(form, part) if form.properties[ord(part[-1])] else part for part in segments)


def _normalize(form, text):
    def combining(char):
        return form.properties[ord(char)] & 255

    text = "".join(map(_decompose_hangul, apply_map(form.decompositions, form.strings, text)))
    chars = [char for _, run in groupby(text, lambda c: combining(c) > 0) for char in sorted(run, key=combining)]
    if form.compositions is None:
        return "".join(chars)
    pairs, done, starter = _entries(form.compositions), [], None
    for char in chars:
        reachable = starter is not None and (starter == len(done) - 1 or combining(done[-1]) < combining(char))
        if reachable and (point := pairs.get(done[starter] + char) or _compose_hangul(ord(done[starter]), ord(char))):
            done[starter] = chr(point)
            continue
        starter = starter if combining(char) else len(done)
        done.append(char)
    return "".join(done)


def clusters(charsmap, text):
    found, state = [], 0
    for char in text:
        state, starts = divmod(charsmap.clusters[state * 32 + (charsmap.table[ord(char)] & 31)], 2)
        if starts:
            found.append("")
        found[-1] += char
    return found


def apply_charsmap(charsmap, text):
    rules = _entries(charsmap.trie)

    def keys_at(text):
        # The table's bits only save look-ups, so trusting them here is what tests them.
        sizes = [1] if charsmap.table[ord(text[0])] & 256 else []
        if len(text) > 1 and charsmap.table[ord(text[1])] & 512:
            sizes += range(2, len(text) + 1)
        return [text[:size] for size in sizes if text[:size] in rules]

    def replacement(key):
        return charsmap.strings[rules[key] - 1].decode()

    parts = []
    if charsmap.clusters is None:
        index = 0
        while index < len(text):
            keys = keys_at(text[index : index + 64])
            parts.append(replacement(keys[-1]) if keys else text[index])
            index += len(keys[-1]) if keys else 1
        return "".join(parts)
    for cluster in clusters(charsmap, text):
        if len(cluster.encode()) < 6 and (keys := keys_at(cluster)):
            parts.append(replacement(keys[0]))
        else:
            parts += (replacement(char) if keys_at(char) else char for char in cluster)
    return "".join(parts)
