"""What a conversion may print. Where C99 leaves a choice, every choice is accepted."""

import math
import re
from decimal import Decimal
from fractions import Fraction

import attrs
import numpy as np

_SPECIFICATION = re.compile(r"%([-+ #0]*)(\d*)(?:\.(\d*))?(?:v\d+)?(?:hh|hl|h|l|z|t)?([a-zA-Z])")
_DIGITS_OF = {"d": "d", "i": "d", "u": "d", "o": "o", "x": "x", "X": "x"}
_DECIMAL = re.compile(r" *[-+]?(\d+\.?\d*(?:e[-+]\d{1,4})?) *", re.IGNORECASE | re.ASCII)
_HEXADECIMAL = re.compile(r" *[-+]?0x0*([0-9a-f])\.?([0-9a-f]*)p([-+]\d{1,4}) *", re.IGNORECASE)
_NOT_FINITE = re.compile(r" *([-+]?)(infinity|inf|nan)(\(\w*\))? *", re.IGNORECASE)
_HALF = Fraction(1, 2)


@attrs.frozen
class Leeway:
    """How far a device's digits may be from those of the exact value.

    :param dtype: the type that printf receives. Any digits that read back as the same value of it
        are right, since C99 only recommends more.
    :param may_truncate: the device rounds toward zero.
    """

    dtype: type[np.floating] = np.float64
    may_truncate: bool = False

    def around(self, magnitude: float) -> tuple[Fraction, Fraction]:
        """The least and the greatest number that the device may take a magnitude for."""
        if not magnitude:
            return Fraction(0), Fraction(0)
        facts = np.finfo(self.dtype)
        exponent = max(math.frexp(magnitude)[1] - 1, facts.minexp) - facts.nmant
        half_ulp = Fraction(2) ** (exponent - 1)
        return Fraction(magnitude) - half_ulp, Fraction(magnitude) + half_ulp


@attrs.frozen
class Conversion:
    """One conversion specification, as it applies to a scalar or to each component of a vector."""

    flags: str
    width: int
    precision: int | None
    letter: str

    @classmethod
    def parse(cls, text: str) -> "Conversion":
        """Read one such as `%+08.3v4hlf`."""
        found = _SPECIFICATION.fullmatch(text)
        if not found:
            raise ValueError(f"{text!r} is no conversion specification")
        flags, width, precision, letter = found.groups()
        return cls(
            flags, int(width or 0), None if precision is None else int(precision or 0), letter
        )

    def allows(self, text: str, value: float | str, leeway: Leeway) -> bool:
        """Whether a device may print this text for the value."""
        if not isinstance(value, float):
            return text == self.example(value)
        if not math.isfinite(value):
            return self._allows_word(text, value)
        if self.letter in "aA":
            return self._allows_hexadecimal(text, value, leeway)
        return text == self._usual(value) or self._allows_decimal(text, value, leeway)

    def example(self, value: float | str) -> str:
        """One right text, for messages; of an integer, a character or a string, the only one."""
        if isinstance(value, str):
            return self._padded("", value[: self.precision], zeros=False)
        if isinstance(value, int):
            return self._integer(value)
        if not math.isfinite(value):
            return self._padded(self._sign(value), str(abs(value)), zeros=False)
        if self.letter in "aA":
            return f"{value.hex()} in the style of %{self.letter}"
        magnitude = Fraction(abs(value))
        unit = self._last_place(magnitude)
        return self._decimal(value, round(magnitude / unit) * unit)

    def _usual(self, value: float) -> str:
        """The correctly rounded text, from Python: exact fractions take far longer."""
        precision = 6 if self.precision is None else self.precision
        return f"%{self.flags}{self.width or ''}.{precision}{self.letter}" % value

    # Layout

    def _sign(self, value: float) -> str:
        if math.copysign(1, value) < 0:
            return "-"
        signs = "" if self.letter in "ouxX" else "+ "
        return next((flag for flag in signs if flag in self.flags), "")

    def _padded(self, prefix: str, digits: str, zeros: bool = True) -> str:
        if self.letter.isupper():
            prefix, digits = prefix.upper(), digits.upper()
        if "-" in self.flags:
            return (prefix + digits).ljust(self.width)
        if zeros and "0" in self.flags:
            return prefix + digits.rjust(self.width - len(prefix), "0")
        return (prefix + digits).rjust(self.width)

    def _point(self, fraction: str) -> str:
        return f".{fraction}" if fraction or "#" in self.flags else ""

    def _integer(self, value: int) -> str:
        least_digits = 1 if self.precision is None else self.precision
        digits = format(abs(value), _DIGITS_OF[self.letter]).lstrip("0").zfill(least_digits)
        prefix = self._sign(value)
        if "#" in self.flags and self.letter == "o" and not digits.startswith("0"):
            digits = f"0{digits}"
        if "#" in self.flags and self.letter in "xX" and value:
            prefix = "0x"
        return self._padded(prefix, digits, zeros=self.precision is None)

    def _last_place(self, magnitude: Fraction) -> Fraction:
        """What a unit of the last decimal digit is worth."""
        precision = 6 if self.precision is None else self.precision
        exponent = _decimal_exponent(magnitude)
        places = {"f": precision, "e": precision - exponent, "g": max(precision, 1) - 1 - exponent}
        return Fraction(10) ** -places[self.letter.lower()]

    def _decimal(self, value: float, rounded: Fraction) -> str:
        """The text for a magnitude that needs no more rounding."""
        style, places = self.letter.lower(), 6 if self.precision is None else self.precision
        exponent = _decimal_exponent(rounded)
        if style == "g":
            significant = max(places, 1)
            style = "f" if -4 <= exponent < significant else "e"
            places = significant - 1 - (exponent if style == "f" else 0)
        scale = Fraction(10) ** (places - (exponent if style == "e" else 0))
        whole, rest = divmod(int(rounded * scale), 10**places)
        fraction = str(rest).zfill(places)[:places]
        if self.letter in "gG" and "#" not in self.flags:
            fraction = fraction.rstrip("0")
        suffix = f"e{exponent:+03}" if style == "e" else ""
        return self._padded(self._sign(value), f"{whole}{self._point(fraction)}{suffix}")

    # Each of these reads the device's choice from its text, checks it, and lays it out anew.

    def _allows_decimal(self, text: str, value: float, leeway: Leeway) -> bool:
        if not (found := _DECIMAL.fullmatch(text)):
            return False
        printed = Fraction(Decimal(found[1]))
        low, high = leeway.around(abs(value))
        low_unit, high_unit = self._last_place(low), self._last_place(high)
        least = math.floor(low / low_unit + (0 if leeway.may_truncate else _HALF)) * low_unit
        greatest = math.floor(high / high_unit + _HALF) * high_unit
        return least <= printed <= greatest and text == self._decimal(value, printed)

    def _allows_hexadecimal(self, text: str, value: float, leeway: Leeway) -> bool:
        if not (found := _HEXADECIMAL.fullmatch(text)):
            return False
        first, fraction, exponent = found[1].lower(), found[2].lower(), int(found[3])
        unit = Fraction(2) ** (exponent - 4 * len(fraction))
        error = int(first + fraction, 16) * unit - Fraction(abs(value))
        if self.precision is None:
            is_near = error == 0
        else:
            is_rounded = abs(error) <= unit / 2 or (leeway.may_truncate and -unit < error < 0)
            is_near = is_rounded and len(fraction) == self.precision
        is_normal = abs(value) >= float(np.finfo(leeway.dtype).smallest_normal)
        if (is_normal and first == "0") or (value == 0 and exponent):
            return False
        digits = f"{first}{self._point(fraction)}p{exponent:+}"
        return is_near and text == self._padded(f"{self._sign(value)}0x", digits)

    def _allows_word(self, text: str, value: float) -> bool:
        if not (found := _NOT_FINITE.fullmatch(text)):
            return False
        sign, word, payload = found[1], found[2].lower(), found[3] or ""
        if (word == "nan") != math.isnan(value) or (payload and word != "nan"):
            return False
        if word == "nan":  # whose sign need not survive the promotion to double
            value = -1 if sign == "-" else 1
        plain = text.replace(payload, payload.upper()) if self.letter.isupper() else text
        return plain == self._padded(self._sign(value), word + payload, zeros=False)


def _decimal_exponent(magnitude: Fraction) -> int:
    if not magnitude:
        return 0
    exponent = len(str(magnitude.numerator)) - len(str(magnitude.denominator))
    return exponent - (magnitude < Fraction(10) ** exponent)
