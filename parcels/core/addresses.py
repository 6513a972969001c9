"""Addresses as people type them, made comparable with the roll's."""

import re
import unicodedata

# Accents, apostrophes and full stops, in a form that PostgreSQL reads too.
IGNORED_MARKS = r"[\u0300-\u036f\u2018\u2019\u02bc'`.]"
_SEPARATORS = re.compile(r"[\s,#]+")
# The ways to write one word. The first stands for the others.
_KINDS_OF_STREET = """ST STREET STR SAINT, RD ROAD, AVE AVENUE AV, LN LANE, DR DRIVE, CT COURT,
    CIR CIRCLE, BLVD BOULEVARD, PL PLACE, TER TERRACE TERR, HWY HIGHWAY, PKWY PARKWAY PKY,
    SQ SQUARE, TRL TRAIL, WAY WY, TPKE TURNPIKE TPK, CRES CRESCENT, CV COVE, ALY ALLEY,
    XING CROSSING, EXT EXTENSION, PLZ PLAZA, EXPY EXPRESSWAY, FWY FREEWAY, HTS HEIGHTS,
    PT POINT, RDG RIDGE, HL HILL, GRV GROVE, MNR MANOR, LNDG LANDING, PK PARK"""
_OTHER_WORDS = """N NORTH, S SOUTH, E EAST, W WEST, NE NORTHEAST, NW NORTHWEST, SE SOUTHEAST,
    SW SOUTHWEST, RTE ROUTE RT, MT MOUNT, MTN MOUNTAIN, FT FORT, CTR CENTER CENTRE, 1ST FIRST,
    2ND SECOND, 3RD THIRD, 4TH FOURTH, 5TH FIFTH, 6TH SIXTH, 7TH SEVENTH, 8TH EIGHTH, 9TH NINTH,
    10TH TENTH"""
_SPELLINGS = {
    word: group.split()
    for group in f"{_KINDS_OF_STREET},{_OTHER_WORDS}".split(",")
    for word in group.split()
}
_STREET_WORDS = set(_KINDS_OF_STREET.replace(",", " ").split())
_BEFORE_A_UNIT = {"APT", "APARTMENT", "UNIT", "SUITE", "STE"}


def words_of(address: str) -> list[str]:
    """Without the marks and the words for a unit, which one writer gives and the next omits."""
    plain = re.sub(IGNORED_MARKS, "", unicodedata.normalize("NFKD", address))
    words = [word for word in _SEPARATORS.split(plain) if word]
    kept = [word for word in words[1:-1] if word.upper() not in _BEFORE_A_UNIT]
    return words if len(words) < 3 else [words[0], *kept, words[-1]]


def spellings_of(word: str) -> list[str]:
    return _SPELLINGS.get(word.upper(), [])


def standard_form(words: list[str]) -> list[str]:
    return [(spellings_of(word) or [word.upper()])[0] for word in words]


def is_kind_of_street(word: str) -> bool:
    return word.upper() in _STREET_WORDS


def distance(asked: list[str], address: str) -> tuple[int, int]:
    """0 for the same address, 1 for one that goes on from it, 2 for its number, and else 3."""
    wanted, own = standard_form(asked), standard_form(words_of(address))
    if own == wanted:
        # Of two that differ only in spelling, the one as it was typed.
        return 0, " ".join(words_of(address)).upper() != " ".join(asked).upper()
    if " ".join(own).startswith(" ".join(wanted)):
        return 1, len(own)
    return 2 if own[:1] == wanted[:1] else 3, len(own)
