"""Which columns name or address a person rather than the property."""

import re
from collections.abc import Sequence

from parcels.core.text import squash
from parcels.core.words import words_of

_PERSON = re.compile(
    r"owner(?!occ|ship|type)|^(co|cur|prev|new|rem)?own(?!er|occ|type)|assessee|holder|party\d?$"
    r"|buyer|seller|purchaser|vendor|grantor|grantee|taxpayer|(?<!ex)tenant|occupant(name)?$"
    r"|mail(?!ed_?(tot|land|bldg|hie|val))|^pstl|^m(addr|city|state|zip)|notice|careof|^attn|phone|contact|billing|^fidu"
    r"|eigentumer|kaufer|proprietaire|acheteur|vendeur|propietario|comprador|eigenaar"
)
_NAME = re.compile(r"name\d?$")
_NAME_OF_A_THING = re.compile(
    r"street|^st|road|hood|nbhd|neigh|sub|plat|city|town|county|muni|dist|school|zone|area|ward"
    r"|class|use|style|type|model|condo|project|complex|build|bldg|file|photo|site|situs|^row"
)
_THINGS = {"region", "district", "borough", "town", "ward", "zip", "section", "location", "map"}
_THINGS |= {"category", "code", "condition", "deed", "block", "unit", "lot", "land", "group"}
_ADDRESS_LINE = re.compile(
    r"(address|addr|street)(line)?\d?|city(state(zip)?)?|state|zip(code)?\d?|country"
)
_SITE_ADDRESS = re.compile(
    r"situs.*|(site|prop|property|phy|physical|premise).*(add|loc).*|location|.*locn"
)


def is_personal(column: str) -> bool:
    name = squash(column)
    is_of_a_thing = _NAME_OF_A_THING.search(name) or words_of(column).meanings & _THINGS
    return bool(_PERSON.search(name) or (_NAME.search(name) and not is_of_a_thing))


def personal_columns(header: Sequence[str]) -> list[str]:
    """Plain address columns are a mailing address where the site's own is in another column."""
    names = {column: squash(column) for column in header}
    sites = [name for name in names.values() if _SITE_ADDRESS.fullmatch(name)]
    # Beside an address, a bare `Location` is a point or a district unless owners are listed.
    has_owners = any(map(is_personal, header))
    has_site = any(name != "location" or has_owners for name in sites)
    found, follows_person = [], False
    for column, name in names.items():
        is_line = has_site and _ADDRESS_LINE.fullmatch(name)
        follows_person = is_personal(column) or bool(
            is_line and (follows_person or name.startswith("addr"))
        )
        if follows_person:
            found.append(column)
    return found
