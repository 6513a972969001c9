"""Splits a column's name into words, however they are run together, shortened or misspelt."""

import difflib
import re
import unicodedata
from dataclasses import dataclass
from functools import lru_cache

from parcels.core.vocabulary import JOINING_PAIRS, MEANINGS, TABLE_TAGS

MAX_NAME_LENGTH = 80
# Shorter words turn up inside others by chance.
MIN_TELLING_LENGTH = 4
MIN_MISSPELT_LENGTH = 6
MIN_LIKENESS = 0.86
SHAPEFILE_NAME_LENGTH = 10
_TOKEN = re.compile(r"[mM]2(?!\d)|[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+|[^\W\d_]+")
_WITHOUT_VOWELS = {
    short: meanings
    for word, meanings in reversed(MEANINGS.items())
    if len(short := re.sub(r"(.)\1", r"\1", word[0] + re.sub("[aeiou]", "", word[1:]))) >= 3
    and len(word) >= 5
}


@dataclass(frozen=True)
class Words:
    meanings: frozenset[str]
    unknown: tuple[str, ...]
    numbers: tuple[int, ...]


@lru_cache(maxsize=4096)
def words_of(name: str) -> Words:
    # A table calls the second column of a name "name (2)".
    plain = re.sub(r" \(\d+\)$", "", name[:MAX_NAME_LENGTH])
    plain = re.sub(r"(?i)\([dmy/. -]{5,}\)", "", plain)
    plain = unicodedata.normalize("NFKD", plain.replace("%", " pct ").replace("#", " no "))
    tokens = _TOKEN.findall("".join(c for c in plain if not unicodedata.combining(c)))
    numbers = tuple(int(token) for token in tokens if token.isdecimal())
    letters = [token.casefold() for token in tokens if not token.isdecimal()]
    letters = letters[len(letters) > 1 and letters[0] in TABLE_TAGS :]
    if len(letters) > 1 and letters[0] == "mblu" and letters[1] not in ("id", "no"):
        # Vision names each part of its key after the whole, as in `mblu block`.
        letters = letters[1:]
    pieces = [piece for token in letters for piece in _pieces(token)]
    if len(name) == SHAPEFILE_NAME_LENGTH and pieces and _meaning(pieces[-1]) is None:
        pieces[-1] = _completed(pieces[-1], least=2) or pieces[-1]
    if any(_meaning(piece) is None for piece in pieces):
        # Capitals and spaces can fall inside a word, as in "SalePRice" or "Neighbor hood".
        pieces = _cover("".join(letters)) or pieces
    known = [meaning for piece in pieces if (meaning := _meaning(piece)) is not None]
    meanings = frozenset().union(*known)
    if {"square", "sqft"} <= meanings or {"square", "sqm"} <= meanings:
        meanings -= {"square"}
    return Words(meanings, tuple(p for p in pieces if _meaning(p) is None), numbers)


def _meaning(word: str) -> frozenset[str] | None:
    if word in MEANINGS:
        return MEANINGS[word]
    return MEANINGS.get(word[:-1]) if len(word) > 3 and word[-1] == "s" else None


def _pieces(token: str) -> list[str]:
    """The vocabulary's words in a token, and whatever is left between them."""
    if _meaning(token) is not None:
        return [token]
    if token in _WITHOUT_VOWELS:
        return [next(word for word in MEANINGS if MEANINGS[word] is _WITHOUT_VOWELS[token])]
    if whole := _cover(token):
        return whole
    if word := _completed(token) or _corrected(token):
        return [word]
    for cut in range(len(token) - 3, 2, -1):
        end = token[cut:]
        if (start := _cover(token[:cut])) and (word := _completed(end, least=3) or _corrected(end)):
            return [*start, word]
    for cut in range(1, MIN_TELLING_LENGTH):
        # A table's initials may run into a name of several words, as in CCYRBLT.
        if len(token) - cut > MIN_TELLING_LENGTH and len(rest := _cover(token[cut:]) or []) > 1:
            return [token[:cut], *rest]
    return _around_longest_word(token)


@lru_cache(maxsize=4096)
def _cover(token: str) -> list[str] | None:
    """The fewest known words that spell the token."""
    if _meaning(token) is not None:
        return [token]
    covers = (
        [token[:cut], *rest]
        for cut in range(len(token) - 1, 0, -1)
        if _meaning(token[:cut]) is not None and (rest := _cover(token[cut:]))
    )
    return min(filter(_is_sound, covers), key=len, default=None)


def _is_sound(words: list[str]) -> bool:
    is_coordinate = any("point" in (_meaning(word) or ()) for word in words)
    return all(len(w) > 2 or w in JOINING_PAIRS or (is_coordinate and w in "xy") for w in words)


def _completed(start: str, least: int = MIN_TELLING_LENGTH) -> str | None:
    """The word that was cut short, if only one meaning begins so."""
    if len(start) < least:
        return None
    words = [word for word in MEANINGS if word.startswith(start)]
    return words[0] if len({MEANINGS[word] for word in words}) == 1 else None


def _corrected(token: str) -> str | None:
    if len(token) < MIN_MISSPELT_LENGTH - 1:
        return None
    alike = [w for w in MEANINGS if w[0] == token[0] and len(w) >= MIN_MISSPELT_LENGTH - 1]
    swapped = (
        w for w in alike if sorted(w) == sorted(token) and sum(map(str.__ne__, w, token)) == 2
    )
    close = difflib.get_close_matches(token, alike, 1, MIN_LIKENESS)
    return next(swapped, close[0] if close and abs(len(close[0]) - len(token)) <= 1 else None)


def _around_longest_word(token: str) -> list[str]:
    inside = (word for word in MEANINGS if len(word) >= MIN_TELLING_LENGTH and word in token)
    if (word := max(inside, key=len, default=None)) is None:
        return [token]
    before, _, after = token.partition(word)
    return [*(_pieces(before) if before else []), word, *(_pieces(after) if after else [])]
