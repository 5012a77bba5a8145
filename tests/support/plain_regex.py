"""docs/format.md's automaton, run as plainly as it is written there."""


def attempt(automaton, classes, start, search_start):
    """Where the attempt's last match ends, or None."""
    count = automaton.class_count
    state = automaton.starts[(classes[start - 1] if start else 0) + (count if start == search_start else 0)]
    end = None
    for position in range(start, len(classes)):
        k, state = divmod(automaton.transitions[state * count + classes[position]], 1 << 16)
        if k > 16:
            end = min(start + k - 17, position)
        elif k:
            end = max(start, position - (k - 1))
        if state == 0:
            break
    return end


def find_all(automaton, text):
    """Each match's start and end, in characters."""
    classes = [automaton.classes[ord(char)] for char in text] + [0]
    matches = []
    start = search_start = 0
    while text and start <= len(text):
        end = attempt(automaton, classes, start, search_start)
        if end is None:
            start += 1
        elif matches and start == end == matches[-1][1]:
            start = search_start = start + 1
        else:
            matches.append((start, end))
            start = search_start = end
    return matches
