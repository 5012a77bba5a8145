"""The core has a memory of its own, so it can't read a str where Python keeps it."""

LENGTH_MIN = 0


def storage(text: str) -> None:
    return None
