"""How much a printed number may have been rounded."""

import re

_LAST_DIGIT = re.compile(r"\d(?=\D*$)")
_NOT_DIGITS = re.compile(r"\D")


def half_unit(text: str, value: float) -> float:
    """Half a unit in the last digit of ``text``, which was read as ``value``.

    Trailing zeros count. Dividing the value by its digits needs no decimal mark to be known.

    >>> half_unit("5.0", 5.0), half_unit("1,250", 1250.0), half_unit("0,00", 0.0)
    (0.05, 0.5, 0.005)
    """
    mantissa, _, exponent = text.strip().lower().replace("\u2212", "-").partition("e")
    if digits := float(_NOT_DIGITS.sub("", mantissa) or "nan"):
        return abs(value) / digits / 2
    unit = _LAST_DIGIT.sub("1", mantissa).replace(",", ".")  # a zero has no thousands
    return abs(float(f"{unit}e{exponent or 0}")) / 2
