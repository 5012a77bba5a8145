"""Boolean formulas over numbered variables, as a binary decision diagram: equal formulas get equal numbers."""

from collections.abc import Callable

FALSE, TRUE = 0, 1
_NO_VARIABLE = -1


class Conditions:
    def __init__(self, spend: Callable[[int], None]) -> None:
        self._spend = spend
        # Each formula's highest variable, and what remains of it if that is true and if it is false.
        self._formulas = [(_NO_VARIABLE, FALSE, FALSE), (_NO_VARIABLE, TRUE, TRUE)]
        self._numbers: dict[tuple[int, int, int], int] = {}
        self._selections: dict[tuple[int, int, int], int] = {}

    def variable(self, number: int) -> int:
        return self._formula(number, TRUE, FALSE)

    def both(self, first: int, second: int) -> int:
        return self.select(first, second, FALSE)

    def either(self, first: int, second: int) -> int:
        return self.select(first, TRUE, second)

    def unless(self, formula: int, exception: int) -> int:
        return self.select(exception, FALSE, formula)

    def split(self, formula: int) -> tuple[int, int, int]:
        return self._formulas[formula]

    def select(self, test: int, if_true: int, if_false: int) -> int:
        if test == TRUE or if_true == if_false:
            return if_true
        if test == FALSE:
            return if_false
        key = (test, if_true, if_false)
        if key not in self._selections:
            self._spend(8)
            parts = [self._formulas[formula] for formula in key]
            top = max(part[0] for part in parts)
            highs = (part[1] if part[0] == top else formula for part, formula in zip(parts, key, strict=True))
            lows = (part[2] if part[0] == top else formula for part, formula in zip(parts, key, strict=True))
            self._selections[key] = self._formula(top, self.select(*highs), self.select(*lows))
        return self._selections[key]

    def _formula(self, variable: int, if_true: int, if_false: int) -> int:
        if if_true == if_false:
            return if_true
        key = (variable, if_true, if_false)
        if key not in self._numbers:
            self._numbers[key] = len(self._formulas)
            self._formulas.append(key)
        return self._numbers[key]
