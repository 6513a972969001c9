"""A pattern, such as 000-00, has a zero for each digit that is always shown."""

import re
from collections.abc import Iterator

# Row, column and pattern.
Cells = Iterator[tuple[int, int, str]]
# Such as 00000 and 000\-00\-0000. A bare point would mark decimals.
_ZEROS = re.compile(r'0(?:[- /]|\\[-. /]|"[-. /]"|0)*0')


def pattern_of(excel_format: str) -> str | None:
    positive = excel_format.partition(";")[0]
    return re.sub(r'[\\"]', "", positive) if _ZEROS.fullmatch(positive) else None


def shown(number: int, pattern: str) -> str:
    """Digits beyond the pattern's go in front."""
    digits = str(number).zfill(pattern.count("0"))
    extra = len(digits) - pattern.count("0")
    return digits[:extra] + pattern.replace("0", "{}").format(*digits[extra:])
